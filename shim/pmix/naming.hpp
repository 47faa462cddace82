#pragma once

#include "library.hpp"

#include <muster/protocol/messages.hpp>

// Between PMIx's names for processes and results, and the shim's.
namespace muster::shim::pmix {

pmix_proc_t proc_of(const Plan& plan, ProcessId process);
std::vector<pmix_proc_t> procs_of(const Plan& plan, StepNumber step, const RankSet& ranks);

/// Nothing for a name outside the universe. The rank may be one of PMIx's special values.
std::optional<ProcessId> process_of(const Plan& plan, const pmix_proc_t& proc);

class SetBuilder {
public:
    /// Says whether it is a rank, or the wildcard for a whole step.
    bool add(const std::optional<ProcessId>& process);
    void add(const ProcessSet& set);
    ProcessSet take();

private:
    std::map<StepNumber, std::vector<RankSet::Range>> ranges_;
};

pmix_status_t status_of(Outcome outcome);

} // namespace muster::shim::pmix
