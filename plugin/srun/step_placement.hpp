#pragma once

#include "options.hpp"

#include <muster/base/site.hpp>
#include <muster/step/spawn.hpp>

// Placement, from srun's side. muster-place works it out, which keeps hwloc out of srun.
namespace muster::plugin {

/// Whether any of `options` places ranks, and if so the name of one.
std::optional<std::string> placing_option(const Options& options);

/// Once srun has read its options: changes them so that Slurm lays the step out as `own` and `inherited` ask,
/// or as a parent's `spawn` does. If that depends on nodes which srun does not have yet, gets the job first.
/// Throws Error if the request cannot be met.
Placement place_step(const Options& own, const Options& inherited, std::optional<SpawnRequest> spawn,
                     const Site& site);

/// Puts `actual`, the step's layout, into `placement`. Throws Error if the two put a rank on different nodes.
void adopt_layout(Placement& placement, Layout actual);

} // namespace muster::plugin
