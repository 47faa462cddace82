#pragma once

#include <muster/base/fields.hpp>

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace muster {

struct PortRange {
    std::uint16_t low = 0;
    std::uint16_t high = 0;
    MUSTER_FIELDS(low, high)
};

/// From the way Slurm keeps a range: two numbers, which are zero or missing if it is not set.
inline std::optional<PortRange> port_range_of(const std::uint16_t* ends) {
    return ends != nullptr && ends[0] != 0 ? std::optional(PortRange{ends[0], ends[1]}) : std::nullopt;
}

/// The arguments of Muster's line in plugstack.conf.
struct Site {
    std::string topology; ///< An hwloc XML file, in which %n is the node's name. Empty: the node's own.
    std::vector<std::string> forward = {"HFI_*", "PSM2_*", "PSM3_*", "FI_PSM2_*", "FI_PSM3_*", "FI_OPX_*"};
    std::vector<std::string> exclude;
    std::optional<PortRange> ports;
    bool serve_pmix = false;
    std::string tmpdir; ///< Empty: the step's TMPDIR, else /tmp.
    std::uint32_t timeout_seconds = 60;
    /// What a node's PMIx clients may together spend on knowing where every rank is.
    std::uint32_t rank_memory_mib = 2048;
    MUSTER_FIELDS(topology, forward, exclude, ports, serve_pmix, tmpdir, timeout_seconds, rank_memory_mib)
};

/// Throws Error, naming the argument, for one that is unknown, repeated or malformed.
Site parse_site(std::span<const std::string> arguments);

} // namespace muster
