#pragma once

#include <muster/base/environment.hpp>
#include <muster/hardware/fabric.hpp>

#include <functional>
#include <span>

// Which of a node's fabric devices each of its tasks should use.
namespace muster {

/// From the nearest and from the farthest of a task's CPUs. Only the order of the values has a meaning.
struct DeviceDistance {
    std::uint16_t least = 0;
    std::uint16_t most = 0;
};

struct DeviceChoice {
    std::vector<DeviceDistance> distances; ///< To each device.
    std::optional<std::size_t> device;     ///< None if no device is active.
    bool bound = false;                    ///< The task may run on only a part of the node.
};

/// For each task, the nearest active device; equally near ones are shared evenly. Other devices are chosen
/// only where no Omni-Path port is active, since they lead to another network. An empty mask is an unbound
/// task.
std::vector<DeviceChoice> choose_devices(const Topology& topology, const std::vector<FabricDevice>& devices,
                                         std::span<const CpuSet> masks);

/// Changes to a task's environment; `unset` comes first.
struct DeviceVariables {
    Environment set;
    std::vector<std::string> unset;
};

/// The value that a variable would have in the task.
using VariableReader = std::function<std::optional<std::string>(const std::string& name)>;

/// MUSTER_FABRIC_DEVICE and, unless the user has chosen, the providers' own variables.
DeviceVariables device_variables(const std::vector<FabricDevice>& devices, const DeviceChoice& choice,
                                 const VariableReader& value_of);

} // namespace muster
