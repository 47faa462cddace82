#pragma once

#include "tasks.hpp"

#include <muster/hardware/node_topology.hpp>
#include <muster/placement/device_choice.hpp>

namespace muster::shim {

struct Hardware : NodeTopology {
    std::string signature;
    std::vector<FabricDevice> devices;
    std::vector<DeviceChoice> choices; ///< By local rank, after assign_devices().
};

Hardware load_hardware(const NodeContext& context);

/// Gives each task, which must have its final mask, a fabric device and the variables that select it.
void assign_devices(const NodeContext& context, Hardware& hardware, std::vector<Task>& tasks);

} // namespace muster::shim
