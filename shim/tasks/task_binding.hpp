#pragma once

#include "tasks.hpp"

#include <muster/hardware/fabric.hpp>

namespace muster::shim {

/// Gives each task the mask that the plan asks for, within the CPUs that Slurm has granted the tasks.
void bind_tasks(const NodeContext& context, const Topology& topology,
                const std::vector<FabricDevice>& devices, std::vector<Task>& tasks);

} // namespace muster::shim
