#pragma once

#include "command_line.hpp"

#include <muster/step/layout.hpp>

namespace muster::plugin {

/// The layout of the step that srun has just created, with all its components as one world. `job` is any
/// component's, and `environment` is srun's at this point.
Layout load_step_layout(std::uint32_t job, std::uint32_t step, const CommandLine& command_line,
                        const Environment& environment);

} // namespace muster::plugin
