#pragma once

#include <muster/step/ids.hpp>

#include <functional>
#include <span>
#include <vector>

// The arithmetic of mapping and ranking: ranks and nodes as plain counts.
namespace muster {

using Counts = std::vector<std::uint32_t>;

inline std::uint32_t divide_up(std::uint32_t total, std::uint32_t part) {
    return (total + part - 1) / part;
}

std::uint64_t total_of(const Counts& counts);

/// Raises `counts` towards `limits` until they add up to `target`, or as far as they go. Without `turns`,
/// each node is filled before the next. With them, node i gets turns[i] in each round.
void distribute(Counts& counts, const Counts& limits, std::uint32_t target, const Counts& turns = {});

/// Appends the node of each rank when the nodes take turns: node i has `counts[i]` ranks, and in round r
/// takes `turn_size(i, r)` of them, or the rest. A size is never 0.
void rank_in_turns(std::vector<NodeIndex>& node_of_rank, std::span<const NodeIndex> nodes, Counts counts,
                   const std::function<std::uint32_t(std::size_t, std::size_t)>& turn_size);

} // namespace muster
