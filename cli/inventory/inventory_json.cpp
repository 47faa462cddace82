#include "inventory_report.hpp"

#include <nlohmann/json.hpp>

namespace muster::cli {
namespace {

using Json = nlohmann::json;

Json device_json(const FabricDevice& device) {
    Json ports = Json::array();
    for (const auto& [port, state] : port_states(device))
        ports.push_back({{"port", port}, {"state", state}});
    return {{"name", device.name},
            {"omni_path", is_omni_path(device)},
            {"active", is_active(device)},
            {"ports", ports},
            {"pci_address", device.pci_address},
            {"pci_id", device.pci_id},
            {"numa_nodes", device.numa_nodes},
            {"cpus", device.cpus},
            {"attributes", device.attributes}};
}

Json group_json(const Inventory& inventory, const NodeGroup& group) {
    const Topology& topology = inventory.kinds[inventory.nodes[group.members.front()].kind];
    return {{"nodes", members_text(inventory, group)},
            {"count", group.members.size()},
            {"signature", topology.signature()},
            {"packages", topology.count(HWLOC_OBJ_PACKAGE)},
            {"numa_nodes", topology.count(HWLOC_OBJ_NUMANODE)},
            {"cores", topology.count(HWLOC_OBJ_CORE)},
            {"threads", topology.count(HWLOC_OBJ_PU)},
            {"odd", group.oddities}};
}

Json node_json(const NodeHardware& node, std::size_t group) {
    Json devices = Json::array();
    for (const FabricDevice& device : node.devices)
        devices.push_back(device_json(device));
    return {{"name", node.name}, {"group", group}, {"memory", node.memory}, {"devices", devices}};
}

} // namespace

std::string inventory_json(const Inventory& inventory) {
    Json groups = Json::array();
    Json nodes = Json::array();
    for (const NodeGroup& group : group_nodes(inventory)) {
        for (const std::size_t member : group.members)
            nodes[member] = node_json(inventory.nodes[member], groups.size());
        groups.push_back(group_json(inventory, group));
    }
    const Json document = {{"groups", groups}, {"nodes", nodes}, {"failures", inventory.failures}};
    return document.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

} // namespace muster::cli
