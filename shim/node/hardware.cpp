#include "hardware.hpp"

namespace muster::shim {

Hardware load_hardware(const Situation& situation) {
    Hardware hardware{load_node_topology(topology_file(situation.site.topology, situation.host))};
    hardware.signature = hardware.topology.signature();
    hardware.devices = current_fabric_devices(hardware.topology);
    trace(situation, "the topology is loaded from " + hardware.origin);
    return hardware;
}

void assign_devices(const Situation& situation, Hardware& hardware, std::vector<Task>& tasks) {
    std::vector<CpuSet> masks;
    masks.reserve(tasks.size());
    for (const Task& task : tasks)
        masks.push_back(task.cpus);
    hardware.choices = choose_devices(hardware.topology, hardware.devices, masks);

    for (std::size_t local_rank = 0; local_rank < tasks.size(); ++local_rank) {
        TaskSetup& setup = tasks[local_rank].setup;
        const auto value_of = [&](const std::string& name) {
            auto value = lookup(setup.set, name);
            if (!value) value = lookup(situation.plan.forwarded, name);
            return value ? value : lookup(situation.environment, name);
        };
        const DeviceVariables changes =
            device_variables(hardware.devices, hardware.choices[local_rank], value_of);
        setup.unset.insert(setup.unset.end(), changes.unset.begin(), changes.unset.end());
        for (const auto& [name, value] : changes.set)
            setup.set[name] = value;
    }
}

} // namespace muster::shim
