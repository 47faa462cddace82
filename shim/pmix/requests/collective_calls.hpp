#pragma once

#include "groups.hpp"
#include "plan_reads.hpp"
#include "pmix/relay/shared_store.hpp"
#include "value_store.hpp"

namespace muster::shim::pmix {

/// Fences, connects and groups. The library sees none of them: it would go on without a member whose
/// connection has closed, and miscount or crash after a timeout.
class CollectiveCalls {
public:
    /// `shared` may be null.
    CollectiveCalls(Node& node, ValueStore& values, Groups& groups, PlanReads& plan_reads,
                    SharedStore* shared)
        : node_(node), values_(values), groups_(groups), plan_reads_(plan_reads), shared_(shared) {}

    void enter(const CollectiveRequest& request, const Reply& reply);

private:
    /// A client's call, kept until it is answered.
    struct Call {
        Command kind = Command::fence;
        Rank rank{};
        std::string group;
        ProcessSet members;
        std::vector<std::pair<std::string, pmix_rank_t>> named_members; ///< Of a group.
        std::string group_entries;
        bool collects = false;
        bool wants_context = false;
        bool is_whole_step = false;
        Reply reply;
    };

    void contribute(const Call& call, std::string& records);
    void absorb(const Call& call, const Collectives::Result& result);
    void answer(const Call& call, Outcome outcome, std::uint64_t context);
    void answer_connect(const Call& call);

    Node& node_;
    ValueStore& values_;
    Groups& groups_;
    PlanReads& plan_reads_;
    SharedStore* shared_;
};

} // namespace muster::shim::pmix
