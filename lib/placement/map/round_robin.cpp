#include "round_robin.hpp"

#include <algorithm>
#include <numeric>

namespace muster {
namespace {

/// Offers each of `size` nodes a turn, round after round. A node whose turn returns false gets no more, so
/// the work is that of the turns that count.
template <class Turn>
void take_turns(std::size_t size, Turn turn) {
    std::vector<std::size_t> active(size);
    std::iota(active.begin(), active.end(), 0);
    for (std::size_t round = 0; !active.empty(); ++round) {
        std::size_t kept = 0;
        for (const std::size_t node : active)
            if (turn(node, round)) active[kept++] = node;
        active.resize(kept);
    }
}

} // namespace

std::uint64_t total_of(const Counts& counts) {
    return std::accumulate(counts.begin(), counts.end(), std::uint64_t{0});
}

void distribute(Counts& counts, const Counts& limits, std::uint32_t target, const Counts& turns) {
    auto left = static_cast<std::uint32_t>(target - total_of(counts));
    take_turns(counts.size(), [&](std::size_t node, std::size_t) {
        const std::uint32_t room = limits[node] - std::min(limits[node], counts[node]);
        const std::uint32_t given = std::min({left, room, turns.empty() ? room : turns[node]});
        counts[node] += given;
        left -= given;
        return given != 0;
    });
}

void rank_in_turns(std::vector<NodeIndex>& node_of_rank, std::span<const NodeIndex> nodes, Counts counts,
                   const std::function<std::uint32_t(std::size_t, std::size_t)>& turn_size) {
    take_turns(nodes.size(), [&](std::size_t node, std::size_t round) {
        if (counts[node] == 0) return false;
        const std::uint32_t taken = std::min(counts[node], turn_size(node, round));
        node_of_rank.insert(node_of_rank.end(), taken, nodes[node]);
        counts[node] -= taken;
        return true;
    });
}

} // namespace muster
