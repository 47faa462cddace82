#pragma once

#include "slurm/srun_options.hpp"

#include <muster/base/environment.hpp>
#include <muster/step/layout.hpp>

namespace muster::plugin {

/// The layout of the step that srun has just created, with all its components as one world. `job` is any
/// component's, and `environment` is srun's at this point.
Layout load_step_layout(std::uint32_t job, std::uint32_t step, SrunOptions::CommandPlace commands,
                        const Environment& environment);

/// Throws Error if srun cannot start these applications in one step.
void check_commands(const std::vector<Application>& applications);
/// Gives them to an srun that has no command.
void set_commands(const std::vector<Application>& applications, SrunOptions::CommandPlace place);

} // namespace muster::plugin
