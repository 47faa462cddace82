#pragma once

#include <muster/protocol/frame.hpp>
#include <muster/protocol/messages.hpp>

#include <functional>

namespace muster::shim {

/// A node's place in the tree of a collective.
struct TreePlace {
    std::optional<NodeId> parent;
    std::size_t children = 0;
};

/// The tree has log8(nodes) levels, and no node has more than nine neighbours.
/// `nodes` is sorted, and has `self`.
TreePlace place_in_tree(const std::vector<NodeId>& nodes, NodeId self);

/// Barriers and all-gathers between nodes. Contributions go up a tree, and their concatenation comes down.
/// Any number can be under way at once.
class Collectives {
public:
    struct Result {
        Payload data; ///< All contributions, in no particular order.
        std::uint64_t
            context;  ///< The same on all nodes, never 0, and of no other collective in the universe.
        bool is_root; ///< True on one of the nodes.
    };
    using Send = std::function<void(NodeId, const ToPeer&, Payload)>;
    using Done = std::function<void(const Result&)>;

    Collectives(NodeId self, Send send) : self_(self), send_(std::move(send)) {}

    /// `name` tells this collective from those that may run beside it. All nodes must enter the collectives
    /// of one name in the same order. `done` may be called at once.
    void enter(std::string_view name, const TreePlace& place, Payload contribution, Done done);

    void receive(NodeId from, const Gather& message, Payload data);
    void receive(const Release& message, const Payload& data);

private:
    struct Run {
        TreePlace place;
        Done done; ///< Empty until this node has entered.
        std::vector<NodeId> children;
        std::vector<Payload> parts;
    };

    void advance(const CollectiveId& id);

    NodeId self_;
    Send send_;
    std::map<decltype(CollectiveId::series), std::uint32_t> entered_;
    std::map<CollectiveId, Run> runs_;
    std::uint64_t contexts_ = 0;
};

} // namespace muster::shim
