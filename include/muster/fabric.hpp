#pragma once

#include <muster/fields.hpp>
#include <muster/topology.hpp>

#include <map>

namespace muster {

/// An Omni-Path, InfiniBand or other OpenFabrics adapter.
struct FabricDevice {
    std::string name; ///< Such as "hfi1_0" or "mlx5_1".
    std::string pci_address;
    std::string pci_id; ///< Vendor and device, such as "8086:24f0".
    std::string cpus;   ///< The nearest CPUs, as CpuSet::parse() reads them.
    std::vector<unsigned> numa_nodes;
    /// By hwloc's names: NodeGUID, SysImageGUID, Port1State, Port1LID, Port1GID0 and so on.
    std::map<std::string, std::string> attributes;
    MUSTER_FIELDS(name, pci_address, pci_id, cpus, numa_nodes, attributes)
};

/// Omni-Path devices first, each kind in order of unit number. Port states are as old as the topology.
std::vector<FabricDevice> fabric_devices(const Topology& topology);

bool is_omni_path(const FabricDevice& device);
/// Whether some port can carry traffic.
bool is_active(const FabricDevice& device);

} // namespace muster
