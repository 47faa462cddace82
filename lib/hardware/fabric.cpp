#include "sysfs.hpp"

#include <muster/base/environment.hpp>
#include <muster/base/format.hpp>
#include <muster/base/text.hpp>
#include <muster/hardware/fabric.hpp>
#include <muster/hardware/objects.hpp>

#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>

namespace muster {
namespace {

FabricDevice describe(const Topology& topology, hwloc_obj_t object) {
    FabricDevice device{.name = object->name, .cpus = cpus_near(topology, object).text()};
    if (object->parent->type == HWLOC_OBJ_PCI_DEVICE) {
        const auto& pci = object->parent->attr->pcidev;
        device.pci_address = pci_address(object->parent);
        device.pci_id = formatted("{:04x}:{:04x}", pci.vendor_id, pci.device_id);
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

/// In hwloc's names and forms.
void read_attributes(FabricDevice& device, const std::string& directory) {
    const auto read = [&](const std::string& name, const std::string& file) {
        const std::string value = read_attribute(directory + "/" + file);
        // A state reads "4: ACTIVE".
        if (!value.empty()) device.attributes[name] = value.substr(0, value.find(": "));
    };
    read("NodeGUID", "node_guid");
    read("SysImageGUID", "sys_image_guid");
    for (const std::string& port : list_directory(directory + "/ports")) {
        read("Port" + port + "State", "ports/" + port + "/state");
        read("Port" + port + "LID", "ports/" + port + "/lid");
        read("Port" + port + "LMC", "ports/" + port + "/lid_mask_count");
        read("Port" + port + "GID0", "ports/" + port + "/gids/0");
    }
}

std::string state_name(std::string_view code) {
    constexpr std::array names = {"unknown", "down", "initializing", "armed", "active"};
    const std::size_t index = parse_number<std::size_t>(code).value_or(0);
    return names[index < names.size() ? index : 0];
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

std::vector<FabricDevice> current_fabric_devices(const Topology& topology,
                                                 const std::string& class_directory) {
    std::vector<FabricDevice> devices = fabric_devices(topology);
    for (FabricDevice& device : devices)
        read_attributes(device, class_directory + "/" + device.name);
    return devices;
}

// rdma-core's persistent naming can turn hfi1_0 into opap129s0.
bool is_omni_path(const FabricDevice& device) {
    return device.name.starts_with("hfi1_") || device.name.starts_with("opa");
}

std::map<unsigned, std::string> port_states(const FabricDevice& device) {
    constexpr std::string_view prefix = "Port";
    constexpr std::string_view suffix = "State";
    std::map<unsigned, std::string> states;
    for (const auto& [name, value] : device.attributes) {
        if (!name.starts_with(prefix) || !name.ends_with(suffix)) continue;
        const auto port =
            parse_number<unsigned>(name.substr(prefix.size(), name.size() - prefix.size() - suffix.size()));
        if (port) states[*port] = state_name(value);
    }
    return states;
}

bool is_active(const FabricDevice& device) {
    const auto states = port_states(device);
    return std::any_of(states.begin(), states.end(),
                       [](const auto& port) { return port.second == "active"; });
}

bool has_active_omni_path(const std::vector<FabricDevice>& devices) {
    return std::any_of(devices.begin(), devices.end(),
                       [](const FabricDevice& device) { return is_omni_path(device) && is_active(device); });
}

std::vector<std::size_t> preferred_devices(const std::vector<FabricDevice>& devices) {
    std::vector<std::size_t> indexes(devices.size());
    std::iota(indexes.begin(), indexes.end(), 0);
    for (const auto merit : {is_active, is_omni_path}) {
        const auto lacks_it = [&](std::size_t index) { return !merit(devices[index]); };
        if (!std::all_of(indexes.begin(), indexes.end(), lacks_it)) std::erase_if(indexes, lacks_it);
    }
    return indexes;
}

std::string device_uuid(const FabricDevice& device) {
    const std::string guid = lookup(device.attributes, "NodeGUID").value_or("");
    return formatted("fab://{}::{}", guid, lookup(device.attributes, "SysImageGUID").value_or(guid));
}

} // namespace muster
