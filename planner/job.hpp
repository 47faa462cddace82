#pragma once

#include <muster/placement/allocation.hpp>
#include <muster/request/request.hpp>

// The nodes that placement chooses from, for muster-place and `muster plan`.
namespace muster::planner {

/// With the CPUs counted as `request` counts them. `environment` says how many tasks the job was submitted
/// with.
Allocation allocation_of(const JobRecord& job, const Request& request, const Environment& environment);

/// For a step that has no job yet: at least the nodes of the cluster that `request` names, without their
/// sizes.
Allocation nodes_named_by(const Request& request);

/// Allocation::local_name for this machine.
std::string local_name(const std::string& name, const Environment& environment);

} // namespace muster::planner
