#pragma once

#include <muster/step/rank_map.hpp>
#include <muster/step/rank_set.hpp>

#include <string>
#include <vector>

namespace muster {

/// One program of a step. Its position in Layout::applications is its MPI_APPNUM.
struct Application {
    RankSet ranks;
    std::vector<std::string> argv;
    std::string directory;
    MUSTER_FIELDS(ranks, argv, directory)
};

/// Who runs where in one step.
struct Layout {
    std::string nodes; ///< A Slurm host list, such as "n[1-4]". NodeIndex counts in its order.
    RankMap ranks;
    std::vector<Application> applications; ///< Each rank is in exactly one.
    MUSTER_FIELDS(nodes, ranks, applications)
};

inline std::uint32_t application_of(const Layout& layout, Rank rank) {
    std::uint32_t index = 0;
    while (!layout.applications.at(index).ranks.contains(rank))
        ++index;
    return index;
}

} // namespace muster
