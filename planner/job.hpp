#pragma once

#include <muster/base/environment.hpp>
#include <muster/placement/allocation.hpp>
#include <muster/step/layout.hpp>

// What placement needs to know of the job, shared by muster-place and `muster plan`.
namespace muster::planner {

bool in_job(const Environment& environment);

/// The allocation of the job that SLURM_JOB_ID names. Its description comes from the environment, where that
/// has one, so that a plain --host costs no message to slurmctld. Cores are counted only `for_binding`.
Allocation load_allocation(const Environment& environment, bool for_binding);

/// Keeps steps that start at this moment, and ask for empty nodes, off the nodes of `layout`.
void announce_step(const Environment& environment, const Allocation& allocation, const Layout& layout);

/// Every node of the cluster, for a step that has no job yet.
Allocation load_cluster(bool for_binding);

/// Allocation::local_name for this machine.
std::string local_name(const std::string& name, const Environment& environment);

} // namespace muster::planner
