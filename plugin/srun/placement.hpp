#pragma once

#include "command_line.hpp"
#include "options.hpp"

#include <muster/placement.hpp>

// srun cannot change a step's layout once it has read its options. So it hands over to muster-place, which
// runs srun again with the right ones.
namespace muster::plugin {

/// In the second srun, before it reads its options: what muster-place decided.
std::optional<Placement> take_placement();

/// Does not return if any of `options` is a placement option. `environment` is the one that srun began with.
void place_if_asked(const CommandLine& command_line, const Options& options, const Environment& environment);

/// Puts `actual`, the step's layout, into `placement`. Throws Error if the two put a rank on different nodes.
void adopt_layout(Placement& placement, Layout actual);

} // namespace muster::plugin
