#pragma once

#include "client.hpp"
#include "node.hpp"

namespace muster::shim::pmi {

/// The values of PMI-2 that stay on the node. They need no barrier, since a get can wait for its put.
class NodeAttributes {
public:
    NodeAttributes(Node& node, std::vector<Rank> local_ranks);

    void put(const std::string& key, const std::string& value);
    /// A wait ends without a value once no rank is left that could put it.
    void get(const std::string& key, bool wait, const Reply& reply);
    void task_has_ended() { review_waits(); }

private:
    struct Waiting {
        std::string key;
        Reply reply;
        RankStates::Waiter waiter;
    };

    void review_waits();

    Node& node_;
    std::vector<Rank> local_ranks_;
    std::map<std::string, std::string> values_;
    std::multimap<Rank, Waiting> waiting_;
    /// A get does not say whose put it expects. RankStates is told of the lowest rank that could make it.
    std::optional<Rank> awaited_;
};

} // namespace muster::shim::pmi
