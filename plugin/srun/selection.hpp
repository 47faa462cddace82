#pragma once

#include "options.hpp"

// Whether an srun uses Muster, and that Slurm starts no other MPI plugin if it does.
namespace muster::plugin {

/// With serve=pmix, after srun has read its environment: keeps it from exiting for want of a PMIx plugin.
void forestall_pmix_plugin();

/// When srun has read a component's options: those of Muster's that are in force, or nothing if it does not
/// use Muster. Throws Error for options that contradict.
std::optional<Options> select_muster(const Options& inherited, bool serve_pmix);

/// For each component of a step that uses Muster.
void switch_off_other_mpi_plugins();
/// Before srun reads the next component, in which it takes no other type than MpiDefault.
void restore_default_mpi_type();

} // namespace muster::plugin
