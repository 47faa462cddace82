#include "collective_tree.hpp"

#include <muster/base/error.hpp>

#include <algorithm>

namespace muster::shim {
namespace {

/// A tree takes two messages a node whatever its shape. A wider one has fewer hops, but its inner nodes
/// send the data more often.
constexpr std::size_t fan_out = 8;

} // namespace

TreePlace place_in_tree(NodeId self, const ProcessSet& members, const ProcessSet& lost,
                        const MapOfStep& map_of) {
    const auto living_on = [&](NodeId node) {
        std::vector<Rank> ranks = map_of(node.step).ranks_on(node.index);
        std::erase_if(ranks, [&](Rank rank) {
            return !contains(members, {node.step, rank}) || contains(lost, {node.step, rank});
        });
        return ranks;
    };
    std::vector<NodeId> nodes;
    for (const auto& [step, ranks] : members) {
        const std::vector<NodeIndex> damaged =
            lost.contains(step) ? nodes_of(map_of(step), lost.at(step)) : std::vector<NodeIndex>();
        for (const NodeIndex node : nodes_of(map_of(step), ranks))
            if (!std::binary_search(damaged.begin(), damaged.end(), node) || !living_on({step, node}).empty())
                nodes.push_back({step, node});
    }
    const auto own = std::lower_bound(nodes.begin(), nodes.end(), self);
    if (own == nodes.end() || *own != self) throw Error("this node has no member");

    const std::size_t position = own - nodes.begin();
    TreePlace place{.local_members = living_on(self)};
    if (position > 0) place.parent = nodes[(position - 1) / fan_out];
    for (std::size_t child = position * fan_out + 1; child < nodes.size() && place.children.size() < fan_out;
         ++child)
        place.children.push_back(nodes[child]);
    return place;
}

} // namespace muster::shim
