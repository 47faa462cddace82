#pragma once

#include <muster/step/ids.hpp>

// Slurm learns of a step only after placement, so steps that start together would all find the same node
// empty. They settle that among themselves here. A claim lasts as long as this process and the srun that
// it becomes, and reaches the sruns of the same machine.
namespace muster::planner {

/// False if another step has the node. Claiming one's own again succeeds.
bool claim_node(std::uint32_t job, NodeIndex node);

} // namespace muster::planner
