#pragma once

#include "wire.hpp"

#include <muster/protocol/frame.hpp>
#include <muster/step/ids.hpp>

#include <vector>

namespace muster::shim::pmix {

/// What a client is told of a step without asking. All of it is entries.
struct JobKeys {
    struct OfRank {
        Rank rank{};
        Payload entries; ///< Ranks may share them.
        std::uint32_t application = 0;
        bool is_local = false;
    };

    std::string job;
    std::string own_node; ///< Empty for another step.
    std::vector<std::string> other_nodes;
    std::vector<std::string> applications;
    std::vector<OfRank> ranks;
};

/// As a client takes them from PMIx_Init, PMIx_Connect and PMIx_Spawn.
Payload pack_job_keys(const JobKeys& keys, Format format);
/// An entry for each node and each application, with its keys nested in it.
std::string nested_entries(const JobKeys& keys);

} // namespace muster::shim::pmix
