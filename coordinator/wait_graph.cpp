#include "wait_graph.hpp"

#include <algorithm>

namespace muster::coordinator {
namespace {

ProcessId first_of(const std::map<NodeId, Rank>& waiters) {
    return {waiters.begin()->first.step, waiters.begin()->second};
}

std::optional<WaitGraph::Stall> find_stall(const Wait& wait, const std::map<NodeId, Rank>& waiters,
                                           StepNumber step, const RankExit& rank_exit) {
    const auto entered = rank_exit.collectives.find(wait.awaited);
    const std::uint32_t count = entered == rank_exit.collectives.end() ? 0 : entered->second;
    // A request for a value of a rank that has initialized gets an answer of its own.
    if (rank_exit.initialized && count >= wait.ordinal) return std::nullopt;
    for (const Rank rank : rank_exit.ranks.expand())
        if (contains(wait.awaited, {step, rank}))
            return WaitGraph::Stall{
                {step, rank}, rank_exit.wait_status, rank_exit.initialized, first_of(waiters)};
    return std::nullopt;
}

} // namespace

std::optional<WaitGraph::Stall> WaitGraph::note(StepNumber step, RankExit rank_exit) {
    const RankExit& kept = exits_[step].emplace_back(std::move(rank_exit));
    for (const auto& [wait, waiters] : waiters_)
        if (auto stall = find_stall(wait, waiters, step, kept)) return stall;
    return std::nullopt;
}

std::optional<WaitGraph::Stall> WaitGraph::note(NodeId node, const Waiting& waiting) {
    drop_waits(node);
    for (const auto& [wait, rank] : waiting.waits) {
        waits_of_node_[node].push_back(wait);
        auto& waiters = waiters_[wait];
        waiters[node] = rank;
        if (waiters.size() > 1) continue;
        for (const auto& [step, ranks] : wait.awaited)
            for (const RankExit& rank_exit : exits_[step])
                if (auto stall = find_stall(wait, waiters, step, rank_exit)) return stall;
    }
    return std::nullopt;
}

std::optional<std::pair<ProcessId, ProcessId>> WaitGraph::crossed_protocols(Wait wait) const {
    const auto waiter_in = [&](Protocol protocol) {
        wait.protocol = protocol;
        const auto entry = waiters_.find(wait);
        return entry == waiters_.end() ? std::nullopt : std::optional(first_of(entry->second));
    };
    const auto in_fence = waiter_in(Protocol::pmix);
    const auto in_barrier = waiter_in(Protocol::pmi);
    return in_fence && in_barrier ? std::optional(std::pair(*in_fence, *in_barrier)) : std::nullopt;
}

bool WaitGraph::is_awaited(ProcessId process) const {
    return std::any_of(waiters_.begin(), waiters_.end(),
                       [&](const auto& entry) { return contains(entry.first.awaited, process); });
}

void WaitGraph::forget_waits(StepNumber step) {
    for (auto entry = waits_of_node_.lower_bound({step, {}});
         entry != waits_of_node_.end() && entry->first.step == step;)
        drop_waits((entry++)->first);
}

void WaitGraph::drop_waits(NodeId node) {
    const auto waits = waits_of_node_.extract(node);
    if (!waits) return;
    for (const Wait& wait : waits.mapped()) {
        const auto entry = waiters_.find(wait);
        entry->second.erase(node);
        if (entry->second.empty()) waiters_.erase(entry);
    }
}

} // namespace muster::coordinator
