#pragma once

#include "../peers/messages.hpp"
#include "library.hpp"

// A step's namespace is UNIVERSE@N, with N from 1. Open MPI 5 makes its job ids of those two parts, so those
// of one universe never collide.
namespace muster::shim::pmix {

std::string namespace_of(const Plan& plan, StepNumber step);
pmix_proc_t proc_of(const Plan& plan, ProcessId process);
std::vector<pmix_proc_t> procs_of(const Plan& plan, StepNumber step, const RankSet& ranks);

// These give nothing for a name outside the universe.
std::optional<StepNumber> step_of(const Plan& plan, std::string_view name);
/// The rank may be one of PMIx's special values.
std::optional<ProcessId> process_of(const Plan& plan, const pmix_proc_t& proc);
std::optional<ProcessSet> set_of(const Plan& plan, std::span<const pmix_proc_t> procs);

pmix_status_t status_of(Outcome outcome);

} // namespace muster::shim::pmix
