#pragma once

#include <muster/step/placement.hpp>

namespace muster {

/// A placement laid out node by node, to be shown.
struct RankTable {
    struct Cell {
        std::string cpus; ///< OS indexes. Empty if unbound.
        std::string picture;
        auto operator<=>(const Cell&) const = default;
        MUSTER_FIELDS(cpus, picture)
    };

    std::vector<std::string> nodes;
    std::vector<std::vector<Rank>> ranks; ///< For each node.
    /// The distinct ways in which nodes are bound, with a cell for each local rank, and each node's way.
    /// Both are empty if the masks are not known.
    std::vector<std::vector<Cell>> patterns;
    std::vector<std::size_t> pattern_of_node;
};

/// Without masks.
RankTable tabulate(const Layout& layout);

/// What --display-map prints. In a large job, identical nodes are shown once.
std::string map_text(const Placement& placement, const RankTable& table);

} // namespace muster
