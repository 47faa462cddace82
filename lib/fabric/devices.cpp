#include <muster/fabric.hpp>

#include "topology/describe.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

namespace muster {
namespace {

FabricDevice describe(const Topology& topology, hwloc_obj_t object) {
    FabricDevice device{.name = object->name, .cpus = cpus_near(topology, object).text()};
    if (object->parent->type == HWLOC_OBJ_PCI_DEVICE) {
        const auto& pci = object->parent->attr->pcidev;
        device.pci_address = pci_address(object->parent);
        device.pci_id = fmt::format("{:04x}:{:04x}", pci.vendor_id, pci.device_id);
    }
    hwloc_const_nodeset_t nodes = hwloc_get_non_io_ancestor_obj(topology.get(), object)->nodeset;
    for (hwloc_obj_t node : objects_of(topology, HWLOC_OBJ_NUMANODE))
        if (hwloc_bitmap_isset(nodes, node->os_index) != 0) device.numa_nodes.push_back(node->os_index);
    for (unsigned i = 0; i < object->infos_count; ++i)
        device.attributes.emplace(object->infos[i].name, object->infos[i].value);
    return device;
}

bool listed_before(const FabricDevice& left, const FabricDevice& right) {
    if (is_omni_path(left) != is_omni_path(right)) return is_omni_path(left);
    return strverscmp(left.name.c_str(), right.name.c_str()) < 0;
}

} // namespace

std::vector<FabricDevice> fabric_devices(const Topology& topology) {
    std::vector<FabricDevice> devices;
    for (hwloc_obj_t object : objects_of(topology, HWLOC_OBJ_OS_DEVICE))
        if (object->attr->osdev.type == HWLOC_OBJ_OSDEV_OPENFABRICS && object->name != nullptr)
            devices.push_back(describe(topology, object));
    std::sort(devices.begin(), devices.end(), listed_before);
    return devices;
}

// rdma-core's persistent naming can turn hfi1_0 into opap129s0.
bool is_omni_path(const FabricDevice& device) {
    return device.name.starts_with("hfi1_") || device.name.starts_with("opa");
}

bool is_active(const FabricDevice& device) {
    return std::any_of(device.attributes.begin(), device.attributes.end(), [](const auto& attribute) {
        return attribute.first.starts_with("Port") && attribute.first.ends_with("State") &&
               attribute.second == "4";
    });
}

} // namespace muster
