#pragma once

#include <muster/step/ids.hpp>

#include <string>
#include <vector>

// What users write to choose nodes, parsed but not yet looked up. The parsers throw Error, naming the
// entry, and the line if it is in a file.
namespace muster {

struct HostEntry {
    enum class Kind : std::uint8_t { name, index, empty };
    enum class Count : std::uint8_t { none, given, all };

    std::string text; ///< As written.
    std::uint32_t line = 0;
    Kind kind = Kind::name;
    std::string name;         ///< It may hold ranges.
    std::uint32_t number = 0; ///< The K of +nK, or the N of +e:N. 0 for +e.
    bool excludes = false;
    Count count = Count::none;
    std::uint32_t slots = 1;
    std::uint32_t max_slots = max_ranks;
    bool sets_slots = false; ///< By slots=, which does not add to an earlier entry.
};

struct HostSpec {
    std::string source; ///< The option, or the file's path.
    std::vector<HostEntry> entries;
    /// A node that is listed once without a count has all its slots, as in Open MPI's host files.
    bool bare_means_all = false;
};

/// The value of --host. `source` starts each message.
HostSpec parse_host_list(std::string_view list, const std::string& source);
/// A host file of Open MPI, MPICH, Slurm or PBS.
HostSpec parse_host_file(std::string_view contents, const std::string& path);

/// Element i of both lists is about rank i.
struct RankFile {
    HostSpec hosts;
    std::vector<std::string> cpus; ///< As parse_cpu_list() reads them. Empty: unbound.
};

RankFile parse_rank_file(std::string_view contents, const std::string& path);

/// Such as `hosts.txt:3: "a:x"`, to start a message.
std::string cite(const std::string& source, const HostEntry& entry);

} // namespace muster
