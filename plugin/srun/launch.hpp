#pragma once

#include "slurm/slurm_api.hpp"

// A step's way through srun, in the order of these calls.
namespace muster::plugin {

void srun_starts(spank_t spank, std::vector<std::string> site_arguments);
/// Once for each heterogeneous component.
void srun_has_read_component();
/// The step exists, and its tasks are about to be launched.
void srun_has_step(spank_t spank);

} // namespace muster::plugin
