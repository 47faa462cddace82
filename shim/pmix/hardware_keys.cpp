#include "hardware_keys.hpp"

#include <algorithm>
#include <cstdlib>

namespace muster::shim::pmix {
namespace {

char* hwloc_name() {
    return const_cast<char*>("hwloc");
}

/// The logical view has a point for each rank: its local rank, its node's index, and 0.
void add_coordinates(Infos& keys, std::uint32_t local_rank, NodeIndex node) {
    auto& point = keys.keep(std::array<std::uint32_t, 3>{local_rank, number(node), 0});
    pmix_coord_t& coordinate = keys.keep(pmix_coord_t{PMIX_COORD_LOGICAL_VIEW, point.data(), point.size()});
    char* name = const_cast<char*>("muster");
    keys.add_array(PMIX_FABRIC_COORDINATES, PMIX_GEOMETRY,
                   std::vector{pmix_geometry_t{0, name, name, &coordinate, 1}});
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
    keys.add(PMIX_TOPOLOGY_SIGNATURE, hardware.topology.signature());
}

void add_node_hardware(Infos& keys, NodeIndex node, const Hardware* hardware) {
    add_coordinates(keys, 0, node);
    if (hardware == nullptr) return;
    keys.add(PMIX_TOPOLOGY_SIGNATURE, hardware->topology.signature())
        .add(PMIX_AVAIL_PHYS_MEMORY, hardware->topology.physical_memory());
}

void add_rank_hardware(Infos& keys, const Local& local, std::size_t local_rank) {
    add_coordinates(keys, local_rank, local.node);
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
