#pragma once

#include "library.hpp"

#include <muster/protocol/messages.hpp>

// Between PMIx's names for processes and results, and the shim's.
namespace muster::shim::pmix {

pmix_proc_t proc_of(const Plan& plan, ProcessId process);
std::vector<pmix_proc_t> procs_of(const Plan& plan, StepNumber step, const RankSet& ranks);

// These give nothing for a name outside the universe.
/// The rank may be one of PMIx's special values.
std::optional<ProcessId> process_of(const Plan& plan, const pmix_proc_t& proc);
std::optional<ProcessSet> set_of(const Plan& plan, std::span<const pmix_proc_t> procs);

pmix_status_t status_of(Outcome outcome);

} // namespace muster::shim::pmix
