#include "node_cpus.hpp"

#include "hosts/words.hpp"

#include <muster/fabric.hpp>
#include <muster/text.hpp>

#include <algorithm>

namespace muster {
namespace {

/// The fabric devices that an MPI library would use: active ones before others, Omni-Path before the rest.
std::vector<std::string> network_devices(std::vector<FabricDevice> devices) {
    for (const auto preferred : {is_active, is_omni_path})
        if (std::any_of(devices.begin(), devices.end(), preferred))
            std::erase_if(devices, [&](const FabricDevice& device) { return !preferred(device); });
    std::vector<std::string> names;
    names.reserve(devices.size());
    for (const FabricDevice& device : devices)
        names.push_back(device.name);
    return names;
}

/// The NUMA nodes' CPUs by their latency from `near`, where the firmware reports it.
std::vector<CpuSet> rings_by_latency(const Topology& topology, hwloc_obj_t near) {
    unsigned count = 1;
    hwloc_distances_s* matrix = nullptr;
    if (hwloc_distances_get_by_type(topology.get(), HWLOC_OBJ_NUMANODE, &count, &matrix,
                                    HWLOC_DISTANCES_KIND_MEANS_LATENCY, 0) != 0 ||
        count == 0)
        return {};
    const auto release = [&](hwloc_distances_s* owned) { hwloc_distances_release(topology.get(), owned); };
    const std::unique_ptr<hwloc_distances_s, decltype(release)> owner(matrix, release);
    std::map<hwloc_uint64_t, CpuSet> by_latency;
    for (unsigned from = 0; from < matrix->nbobjs; ++from)
        if (hwloc_bitmap_intersects(matrix->objs[from]->cpuset, near->cpuset) != 0)
            for (unsigned to = 0; to < matrix->nbobjs; ++to)
                by_latency[matrix->values[from * matrix->nbobjs + to]] |= CpuSet(matrix->objs[to]->cpuset);
    std::vector<CpuSet> rings;
    rings.reserve(by_latency.size());
    for (auto& ring : by_latency)
        rings.push_back(std::move(ring.second));
    return rings;
}

std::vector<CpuSet> rings_of(const Topology& topology, hwloc_obj_t device) {
    hwloc_obj_t near = hwloc_get_non_io_ancestor_obj(topology.get(), device);
    std::vector<CpuSet> rings = rings_by_latency(topology, near);
    rings.emplace(rings.begin(), near->cpuset);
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
