#include "bind/node_cpus.hpp"

#include <muster/base/text.hpp>
#include <muster/hardware/fabric.hpp>
#include <muster/hardware/latencies.hpp>
#include <muster/hardware/objects.hpp>
#include <muster/request/words.hpp>

namespace muster {
namespace {

std::vector<std::string> network_devices(const std::vector<FabricDevice>& devices) {
    std::vector<std::string> names;
    for (const std::size_t index : preferred_devices(devices))
        names.push_back(devices[index].name);
    return names;
}

/// The device's own CPUs, then the NUMA nodes' by their latency where that is known, then up the tree.
std::vector<CpuSet> rings_of(const Topology& topology, hwloc_obj_t device) {
    hwloc_obj_t near = hwloc_get_non_io_ancestor_obj(topology.get(), device);
    std::map<unsigned, CpuSet> by_latency;
    if (const Latencies latencies(topology); latencies.known())
        for (hwloc_obj_t node : objects_of(topology, HWLOC_OBJ_NUMANODE))
            by_latency[latencies.between(near, node)] |= CpuSet(node->cpuset);
    std::vector<CpuSet> rings{CpuSet(near->cpuset)};
    for (auto& ring : by_latency)
        rings.push_back(std::move(ring.second));
    for (hwloc_obj_t ancestor = near->parent; ancestor != nullptr; ancestor = ancestor->parent)
        rings.emplace_back(ancestor->cpuset);
    return rings;
}

} // namespace

std::vector<std::vector<CpuSet>> rings_around(const Hardware& hardware, const std::string& name) {
    const Topology& topology = hardware.topology;
    const auto wanted = name == "network" ? network_devices(hardware.devices) : std::vector{name};
    std::map<std::string, hwloc_obj_t> devices;
    std::vector<std::string> names;
    for (hwloc_obj_t device = nullptr; (device = hwloc_get_next_osdev(topology.get(), device)) != nullptr;)
        if (device->name != nullptr && devices.emplace(device->name, device).second)
            names.emplace_back(device->name);
    if (wanted.empty() || !devices.contains(wanted.front()))
        throw Error("there is no {} to map by; the node has {}",
                    wanted.empty() ? "fabric device" : "device " + quote(name),
                    names.empty() ? "no devices" : join(names, ", "));
    std::vector<std::vector<CpuSet>> rings;
    rings.reserve(wanted.size());
    for (const std::string& device : wanted)
        rings.push_back(rings_of(topology, devices.at(device)));
    return rings;
}

} // namespace muster
