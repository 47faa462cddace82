#pragma once

#include "slurm/slurm_api.hpp"

// What a task does, as the user, before it executes its program.
namespace muster::plugin {

/// The step's environment, less what would make the loader treat Muster's helpers like the user's program.
Environment helper_environment(spank_t spank);

/// Between fork and exec: makes `descriptors[i]` descriptor 3 + i, and closes all above them.
void place_descriptors(std::span<int> descriptors);

/// Starts a process that has the task's user, cgroups and namespaces, but slurmstepd for its parent, so that
/// the task's program finds no stray child. `descriptors[i]` becomes its descriptor 3 + i.
void start_sibling(const std::vector<std::string>& argv, const Environment& environment,
                   std::span<const int> descriptors);

/// Reports to the shim on `control` and does as it answers. Exits if the shim has gone.
void check_in(spank_t spank, int control);

} // namespace muster::plugin
