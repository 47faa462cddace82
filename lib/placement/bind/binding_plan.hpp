#pragma once

#include <muster/request/policy.hpp>

// From policies to the plan that the nodes follow, once the step's size and Slurm's way of counting are
// known.
namespace muster {

/// -c gives each rank that many of Slurm's CPUs, as PE= does unless it is given too.
Policy with_cpus_per_task(Policy policy, std::uint32_t cpus_per_task, std::uint32_t cpus_per_core);

/// Adds the names of the first policy, and the default that depends on the step's size.
BindingPlan finish_binding(std::vector<Policy> policies, std::uint32_t size);

} // namespace muster
