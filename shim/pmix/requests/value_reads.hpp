#pragma once

#include "commit_waits.hpp"
#include "pmix/relay/reply.hpp"
#include "pmix/relay/request.hpp"
#include "pmix/relay/shared_store.hpp"

namespace muster::shim::pmix {

/// Answers reads of what ranks have put: from this node's store, or else from the owner's node.
class ValueReads {
public:
    /// `shared` may be null. Sets Exchange::provide.
    ValueReads(Node& node, ValueStore& values, SharedStore* shared);

    void get(ProcessId owner, const GetRequest& request, const Reply& reply);
    void refresh(ProcessId owner, const Reply& reply);
    /// Call after a local rank has committed or ended.
    void check(Rank rank) { commit_waits_.check(rank); }

private:
    /// The entries are good only during the call.
    using Found = std::function<void(Outcome, std::string_view entries)>;
    /// How values may get to a client that maps the shared store.
    enum class Way { any, refreshing, by_socket };
    /// Readers who ask the same share one fetch.
    struct SharedFetch {
        std::chrono::steady_clock::time_point started;
        std::vector<Found> readers;
    };

    void read_together(ProcessId owner, const Fetch& request, Found found);
    void read(StepNumber step, const Fetch& request, Found found);
    void fetch(StepNumber step, const Fetch& request, Found found);
    void give(ProcessId owner, const Proc& as_named, Way way, std::string_view entries, const Reply& reply);

    Node& node_;
    ValueStore& values_;
    SharedStore* shared_;
    CommitWaits commit_waits_;
    std::map<std::pair<ProcessId, std::string>, std::shared_ptr<SharedFetch>> shared_fetches_;
    std::set<std::pair<Rank, Rank>>
        sent_; ///< Readers that map the store, and owners whose values they were sent.
};

} // namespace muster::shim::pmix
