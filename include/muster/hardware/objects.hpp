#pragma once

#include <muster/hardware/topology.hpp>

// Words for hwloc's objects, which printing and comparing have in common.
namespace muster {

/// Such as "L2" or "Package".
std::string type_name(hwloc_obj_t object);
/// Such as "Package L#1".
std::string object_name(hwloc_obj_t object);
/// Such as "0000:81:00.0".
std::string pci_address(hwloc_obj_t device);
/// Such as "8086:24f0 class 0208".
std::string pci_identity(hwloc_obj_t device);
/// The CPUs nearest to an I/O object.
CpuSet cpus_near(const Topology& topology, hwloc_obj_t device);
std::vector<hwloc_obj_t> objects_of(const Topology& topology, hwloc_obj_type_t type);
/// NVIDIA's, AMD's and Intel's, in the order of their PCI addresses, which is how Slurm numbers them.
std::vector<hwloc_obj_t> gpus_of(const Topology& topology);
/// The names of the ways to bind that the node has, such as "set_thisproc_cpubind".
std::vector<std::string> cpu_binding_support(const Topology& topology);
std::vector<std::string> memory_binding_support(const Topology& topology);

} // namespace muster
