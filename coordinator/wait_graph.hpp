#pragma once

#include <muster/protocol/messages.hpp>

namespace muster::coordinator {

/// Finds ranks that wait for ranks that will never come. It compares counts of collectives, not times, so a
/// slow rank or a slow network is never mistaken for a failure.
class WaitGraph {
public:
    struct Stall {
        ProcessId absent;
        int wait_status = 0;
        bool initialized = false;
        ProcessId waiter;
    };

    /// Each returns a stall if this news has made one certain.
    std::optional<Stall> note(StepNumber step, RankExit rank_exit);
    std::optional<Stall> note(NodeId node, const Waiting& waiting);

    /// A rank in a fence of PMIx, and one that is in a barrier of PMI instead. Those never meet.
    [[nodiscard]] std::optional<std::pair<ProcessId, ProcessId>> crossed_protocols(Wait wait) const;

    /// Whether anybody waits for this rank.
    [[nodiscard]] bool is_awaited(ProcessId process) const;
    [[nodiscard]] bool anybody_waits() const { return !waiters_.empty(); }

    /// Drops the waits of a step that has ended.
    void forget_waits(StepNumber step);

private:
    void drop_waits(NodeId node);

    std::map<StepNumber, std::vector<RankExit>> exits_;
    /// A whole job in one fence is one entry.
    std::map<Wait, std::map<NodeId, Rank>> waiters_;
    std::map<NodeId, std::vector<Wait>> waits_of_node_;
};

} // namespace muster::coordinator
