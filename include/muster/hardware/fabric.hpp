#pragma once

#include <muster/base/fields.hpp>
#include <muster/hardware/topology.hpp>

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

inline constexpr const char* fabric_class_directory = "/sys/class/infiniband";

/// The same for the node that this code runs on, with the attributes that the kernel gives now. A device that
/// the kernel does not know, from a topology= file, keeps the file's.
std::vector<FabricDevice> current_fabric_devices(const Topology& topology,
                                                 const std::string& class_directory = fabric_class_directory);

bool is_omni_path(const FabricDevice& device);
/// The state of each port by its number, such as "active" or "down".
std::map<unsigned, std::string> port_states(const FabricDevice& device);
/// Whether some port can carry traffic.
bool is_active(const FabricDevice& device);
bool has_active_omni_path(const std::vector<FabricDevice>& devices);
/// The indexes of those that an MPI library would use: the active ones if there are any, and of these the
/// Omni-Path ones if there are any.
std::vector<std::size_t> preferred_devices(const std::vector<FabricDevice>& devices);
/// "fab://NodeGUID::SysImageGUID", by which OpenPMIx and Open MPI know the device.
std::string device_uuid(const FabricDevice& device);

} // namespace muster
