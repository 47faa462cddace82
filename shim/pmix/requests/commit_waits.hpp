#pragma once

#include "node.hpp"
#include "value_store.hpp"

#include <list>

namespace muster::shim::pmix {

/// Reads of a local rank's value that is not there yet, by a neighbour or by another node.
class CommitWaits {
public:
    /// With ok, the rank has committed, but perhaps not that key.
    using Ready = std::function<void(Outcome)>;

    CommitWaits(Node& node, const ValueStore& values) : node_(node), values_(values) {}

    /// Waits for the rank's first commit, and then a little for the key. `ready` may be called at once.
    void wait(const Fetch& request, bool from_other_node, Ready ready);
    /// Call after a rank has committed or ended.
    void check(Rank rank);

private:
    struct Waiting {
        Fetch request;
        bool from_other_node = false;
        Ready ready;
        std::optional<Timer> deadline;
    };
    using List = std::list<Waiting>;

    void check(List& list, List::iterator waiting, bool is_due);

    Node& node_;
    const ValueStore& values_;
    std::map<Rank, List> waiting_;
};

} // namespace muster::shim::pmix
