#include "naming.hpp"

namespace muster::shim::pmix {

pmix_proc_t proc_of(const Plan& plan, ProcessId process) {
    pmix_proc_t proc{.rank = number(process.rank)};
    namespace_of(plan, process.step).copy(proc.nspace, PMIX_MAX_NSLEN);
    return proc;
}

std::vector<pmix_proc_t> procs_of(const Plan& plan, StepNumber step, const RankSet& ranks) {
    if (ranks == everyone()) return {proc_of(plan, {step, Rank{PMIX_RANK_WILDCARD}})};
    std::vector<pmix_proc_t> procs;
    for (const Rank rank : ranks.expand())
        procs.push_back(proc_of(plan, {step, rank}));
    return procs;
}

std::optional<ProcessId> process_of(const Plan& plan, const pmix_proc_t& proc) {
    const auto step = step_of(plan, proc.nspace);
    return step ? std::optional(ProcessId{*step, Rank{proc.rank}}) : std::nullopt;
}

bool SetBuilder::add(const std::optional<ProcessId>& process) {
    if (!process) return false;
    const std::uint32_t rank = number(process->rank);
    if (rank >= max_ranks && rank != PMIX_RANK_WILDCARD) return false;
    ranges_[process->step].push_back(rank == PMIX_RANK_WILDCARD ? RankSet::Range{0, max_ranks}
                                                                : RankSet::Range{rank, 1});
    return true;
}

void SetBuilder::add(const ProcessSet& set) {
    for (const auto& [step, ranks] : set)
        ranges_[step].insert(ranges_[step].end(), ranks.ranges().begin(), ranks.ranges().end());
}

ProcessSet SetBuilder::take() {
    ProcessSet set;
    for (auto& [step, of_step] : std::exchange(ranges_, {}))
        set[step] = RankSet(std::move(of_step));
    return set;
}

pmix_status_t status_of(Outcome outcome) {
    switch (outcome) {
    case Outcome::ok:
        return PMIX_SUCCESS;
    case Outcome::not_found:
        return PMIX_ERR_NOT_FOUND;
    case Outcome::duplicate:
        return PMIX_ERR_DUPLICATE_KEY;
    case Outcome::timed_out:
        return PMIX_ERR_TIMEOUT;
    default:
        return PMIX_ERROR;
    }
}

} // namespace muster::shim::pmix
