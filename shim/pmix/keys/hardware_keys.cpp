#include "hardware_keys.hpp"

#include <algorithm>
#include <cstdlib>

namespace muster::shim::pmix {
namespace {

char* hwloc_name() {
    return const_cast<char*>("hwloc");
}

/// Keeps a copy of `text` for as long as `keys` lives.
char* kept_text(Infos& keys, std::string text) {
    return keys.keep(std::move(text)).data();
}

pmix_coord_t point(Infos& keys, pmix_coord_view_t view, std::array<std::uint32_t, 3> values) {
    return {view, keys.keep(values).data(), values.size()};
}

/// The LID of the device's first active port; 0 without one.
std::uint32_t lid_of(const FabricDevice& device) {
    for (const auto& [port, state] : port_states(device))
        if (const auto lid = lookup(device.attributes, formatted("Port{}LID", port));
            lid && state == "active")
            return static_cast<std::uint32_t>(std::strtoul(lid->c_str(), nullptr, 0));
    return 0;
}

/// The logical view has a point for each rank: its local rank, its node's index, and 0. The physical view has
/// one for each device: its index on the node, its node's index, and its LID.
void add_coordinates(Infos& keys, std::uint32_t local_rank, NodeIndex node,
                     std::span<const FabricDevice> devices) {
    const pmix_coord_t logical = point(keys, PMIX_COORD_LOGICAL_VIEW, {local_rank, number(node), 0});
    std::vector<pmix_geometry_t> geometries;
    for (std::uint32_t index = 0; const FabricDevice& device : devices) {
        auto& views = keys.keep(std::array{
            logical, point(keys, PMIX_COORD_PHYSICAL_VIEW, {index++, number(node), lid_of(device)})});
        geometries.push_back({0, kept_text(keys, device_uuid(device)), kept_text(keys, device.name),
                              views.data(), views.size()});
    }
    char* own_name = const_cast<char*>("muster");
    if (devices.empty()) geometries.push_back({0, own_name, own_name, &keys.keep(logical), 1});
    keys.add_array(PMIX_FABRIC_COORDINATES, PMIX_GEOMETRY, std::move(geometries));
}

void add_devices(Infos& keys, const std::vector<FabricDevice>& devices) {
    if (devices.empty()) return;
    Infos list;
    for (std::uint32_t index = 0; const FabricDevice& device : devices) {
        Infos facts;
        facts.add(PMIX_DEVICE_ID, device_uuid(device))
            .add(PMIX_FABRIC_DEVICE_NAME, device.name)
            .add(PMIX_FABRIC_DEVICE_INDEX, index++)
            .add(PMIX_FABRIC_DEVICE_ADDRESS, lookup(device.attributes, "NodeGUID").value_or(""));
        facts.append(PMIX_FABRIC_DEVICE_STATE, PMIX_LINK_STATE).data.linkstate =
            is_active(device) ? PMIX_LINK_UP : PMIX_LINK_DOWN;
        if (is_omni_path(device)) facts.add(PMIX_FABRIC_DEVICE_TYPE, "Omni-Path");
        if (!device.pci_address.empty())
            facts.add(PMIX_FABRIC_DEVICE_BUS_TYPE, "PCI")
                .add(PMIX_FABRIC_DEVICE_PCI_DEVID, device.pci_address)
                .add(PMIX_FABRIC_DEVICE_VENDORID, device.pci_id);
        list.add(PMIX_FABRIC_DEVICE, std::move(facts));
    }
    keys.add(PMIX_FABRIC_DEVICES, std::move(list));
}

void add_distances(Infos& keys, const std::vector<FabricDevice>& devices, const DeviceChoice& choice) {
    if (devices.empty()) return;
    std::vector<pmix_device_distance_t> distances;
    for (std::size_t index = 0; index < devices.size(); ++index)
        distances.push_back({kept_text(keys, device_uuid(devices[index])),
                             kept_text(keys, devices[index].name), PMIX_DEVTYPE_OPENFABRICS,
                             choice.distances[index].least, choice.distances[index].most});
    keys.add_array(PMIX_DEVICE_DISTANCES, PMIX_DEVICE_DIST, std::move(distances));
}

template <class Generator>
std::string describe_cpus(const CpuSet& cpus, Generator generate) {
    const pmix_cpuset_t set{hwloc_name(), const_cast<hwloc_bitmap_t>(cpus.get())};
    char* text = nullptr;
    check(generate(&set, &text), "describe a rank's CPUs");
    const std::unique_ptr<char, void (*)(void*)> owner(text, std::free);
    return text != nullptr ? text : "";
}

/// The package that has the mask's first CPU.
hwloc_obj_t package_of(const Topology& topology, const CpuSet& cpus) {
    return hwloc_get_next_obj_covering_cpuset_by_type(topology.get(), cpus.get(), HWLOC_OBJ_PACKAGE, nullptr);
}

} // namespace

void add_server_topology(Infos& infos, const Hardware& hardware) {
    infos.append(PMIX_TOPOLOGY2, PMIX_TOPO).data.topo =
        &infos.keep(pmix_topology_t{hwloc_name(), hardware.topology.get()});
}

void add_job_hardware(Infos& keys, const Hardware& hardware) {
    // As XML, although hwloc's shared memory loads faster: Open MPI fails where it cannot open that file, as
    // in a container.
    keys.add(PMIX_TOPOLOGY_SIGNATURE, hardware.signature).add(PMIX_HWLOC_XML_V2, hardware.packed);
}

void add_node_hardware(Infos& keys, NodeIndex node, const Hardware* hardware) {
    if (hardware == nullptr) return add_coordinates(keys, 0, node, {});
    add_coordinates(keys, 0, node, hardware->devices);
    add_devices(keys, hardware->devices);
    keys.add(PMIX_TOPOLOGY_SIGNATURE, hardware->signature)
        .add(PMIX_AVAIL_PHYS_MEMORY, hardware->topology.physical_memory());
}

void add_rank_hardware(Infos& keys, const Local& local, std::size_t local_rank) {
    add_coordinates(keys, local_rank, local.node, local.hardware.devices);
    add_distances(keys, local.hardware.devices, local.hardware.choices[local_rank]);
    const Topology& topology = local.hardware.topology;
    const CpuSet& cpus = local.tasks[local_rank].cpus;
    const hwloc_obj* package = package_of(topology, cpus);
    const auto package_rank =
        std::count_if(local.tasks.data(), &local.tasks[local_rank],
                      [&](const Task& earlier) { return package_of(topology, earlier.cpus) == package; });
    keys.add(PMIX_PACKAGE_RANK, static_cast<std::uint16_t>(package_rank));
    if (cpus.empty()) return;
    keys.add(PMIX_CPUSET, describe_cpus(cpus, PMIx_server_generate_cpuset_string));
    if (std::string locality = describe_cpus(cpus, PMIx_server_generate_locality_string); !locality.empty())
        keys.add(PMIX_LOCALITY_STRING, std::move(locality));
}

} // namespace muster::shim::pmix
