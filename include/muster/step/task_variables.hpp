#pragma once

#include <muster/base/environment.hpp>
#include <muster/base/site.hpp>

#include <array>

// Whose each environment variable is, and so where it may go. One table in task_variables.cpp decides.
namespace muster {

/// libpsm2 (also under libfabric's psm2) and opx both take N from /sys/class/infiniband/hfi1_N. PSM3_NIC is
/// not here: it names a verbs device or a network interface, as psm3 decides when it starts.
inline constexpr std::array unit_variables = {"HFI_UNIT", "FI_OPX_HFI_SELECT"};
/// Holds what Muster put in those, so that a step started by a task does not take it for the user's choice.
inline constexpr const char* own_unit_variable = "MUSTER_FABRIC_UNIT";

/// What an enclosing step, or another launcher, has left in a step's environment. A program that found it
/// would talk to the wrong server.
std::vector<std::string> stale_variables(const Environment& of_step);

/// The variables of srun's environment that reach every task whatever --export says: the user's own that
/// match forward= and not exclude=.
Environment forwarded_variables(const Environment& of_srun, const Site& site);

/// The user's own among the variables that a rank passes to a spawn, which may be all that it has.
Environment for_spawned_tasks(Environment of_rank);

// For the sruns that Muster starts. srun reads most of its own variables as options.

/// Keeps the job, and its defaults for other plugins.
Environment for_spawning_srun(Environment of_srun);
/// Keeps nothing of the job.
Environment for_probing_srun(Environment of_srun);

/// The user's LD_LIBRARY_PATH and LD_PRELOAD are meant for the tasks, and could swap a helper's libraries.
Environment for_helper(Environment environment);

} // namespace muster
