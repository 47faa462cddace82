#pragma once

#include <muster/protocol/messages.hpp>

#include <functional>

namespace muster::shim {

/// A node's place in a collective.
struct TreePlace {
    std::optional<NodeId> parent;
    std::vector<NodeId> children;
    std::vector<Rank> local_members; ///< In ascending order.
};

using MapOfStep = std::function<const RankMap&(StepNumber)>;

/// The tree joins the nodes that have a member who is not `lost`. It has log8(nodes) levels, and no node has
/// more than nine neighbours. Throws Error if a member does not exist, or if `self` is not among those nodes.
TreePlace place_in_tree(NodeId self, const ProcessSet& members, const ProcessSet& lost,
                        const MapOfStep& map_of);

} // namespace muster::shim
