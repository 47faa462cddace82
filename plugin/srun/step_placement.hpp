#pragma once

#include "command_line.hpp"
#include "options.hpp"

#include <muster/base/site.hpp>
#include <muster/step/placement.hpp>

// srun cannot change a step's layout once it has read its options. So it hands over to muster-place, which
// runs srun again with the right ones.
namespace muster::plugin {

/// Before srun reads its options. It insists on a command, so with --app and none, this runs it again with
/// one.
void stand_in_for_app_file();

/// In the second srun, before it reads its options: what muster-place decided.
std::optional<Placement> take_placement();

/// Does not return if any of `options` places ranks. `environment` is the one that srun began with.
void place_if_asked(const CommandLine& command_line, const Options& options, const Site& site,
                    const Environment& environment);

/// Puts `actual`, the step's layout, into `placement`, and shows it if `options` ask and muster-place could
/// not. Throws Error if the two put a rank on different nodes.
void adopt_layout(Placement& placement, const Options& options, Layout actual);

} // namespace muster::plugin
