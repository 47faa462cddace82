#pragma once

#include "slurm/slurm_api.hpp"

// A step's way through slurmstepd. All but task_starts() run as root. They forward to the shim without
// parsing, read nothing that the user or the shim wrote, and remove no file.
namespace muster::plugin {

void step_starts(spank_t spank, std::vector<std::string> site_arguments);
/// In the task's process, as the user.
void task_starts(spank_t spank);
void task_has_ended(spank_t spank);
/// May be called more than once, and for a step whose tasks never started.
void step_ends();

} // namespace muster::plugin
