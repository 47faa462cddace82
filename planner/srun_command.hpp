#pragma once

#include <muster/placement/allocation.hpp>
#include <muster/request/srun_line.hpp>

// The ways in which muster-place ends: each replaces it with another of Slurm's commands.
namespace muster::planner {

/// The run of srun that asked for a placement.
struct Invocation {
    std::string srun; ///< Its path.
    SrunLine line;
    Environment environment;
};

/// Runs srun so that Slurm lays the step out as `placement` says.
[[noreturn]] void launch_placed(Invocation invocation, const Request& request, const Allocation& allocation,
                                const Placement& placement);

/// Runs srun with the layout left to Slurm, apart from cyclic order.
[[noreturn]] void launch_anywhere(Invocation invocation, const Request& request, const BindingPlan& binding);

/// Asks for whole nodes with salloc, and runs srun as it was called inside that job. `nodes` may be empty.
[[noreturn]] void launch_in_new_job(Invocation invocation, const Request& request,
                                    const std::vector<std::string>& nodes, std::uint32_t cpus_per_core);

} // namespace muster::planner
