#include "local_hardware.hpp"

#include <unistd.h>

namespace muster::shim {
namespace {

/// A task that Slurm has left on all of this machine is unbound, even if topology= describes a larger one.
std::vector<CpuSet> masks_of(const NodeContext& context, const std::vector<Task>& tasks) {
    const bool slurms_masks = context.plan.binding.policies.empty();
    const long whole = context.site.topology.empty() ? -1 : sysconf(_SC_NPROCESSORS_ONLN);
    std::vector<CpuSet> masks;
    masks.reserve(tasks.size());
    for (const Task& task : tasks)
        masks.push_back(slurms_masks && task.cpus.size() == whole ? CpuSet() : task.cpus);
    return masks;
}

} // namespace

Hardware load_hardware(const NodeContext& context) {
    Hardware hardware{load_node_topology(topology_file(context.site.topology, context.host))};
    hardware.signature = hardware.topology.signature();
    hardware.devices = current_fabric_devices(hardware.topology);
    trace(context, "the topology is loaded from " + hardware.origin);
    return hardware;
}

void assign_devices(const NodeContext& context, Hardware& hardware, std::vector<Task>& tasks) {
    hardware.choices = choose_devices(hardware.topology, hardware.devices, masks_of(context, tasks));
    const Environment users = users_variables(context);
    const auto value_of = [&](const std::string& name) { return lookup(users, name); };

    for (std::size_t local_rank = 0; local_rank < tasks.size(); ++local_rank) {
        TaskSetup& setup = tasks[local_rank].setup;
        const DeviceVariables changes =
            device_variables(hardware.devices, hardware.choices[local_rank], value_of);
        setup.unset.insert(setup.unset.end(), changes.unset.begin(), changes.unset.end());
        for (const auto& [name, value] : changes.set)
            setup.set[name] = value;
    }
}

} // namespace muster::shim
