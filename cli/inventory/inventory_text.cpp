#include "inventory_report.hpp"

#include <muster/base/format.hpp>
#include <muster/base/text.hpp>
#include <muster/step/hostlist.hpp>

namespace muster::cli {
namespace {

std::string device_line(const FabricDevice& device) {
    std::vector<std::string> ports;
    for (const auto& [port, state] : port_states(device))
        ports.push_back(formatted("port {} {}", port, state));
    std::vector<std::string> numa_nodes;
    numa_nodes.reserve(device.numa_nodes.size());
    for (const unsigned node : device.numa_nodes)
        numa_nodes.push_back(std::to_string(node));
    return formatted("  {}: {}, {}, NUMA {}, CPUs {}\n", device.name,
                     is_omni_path(device) ? "Omni-Path" : "OpenFabrics",
                     ports.empty() ? "no ports" : join(ports, ", "), join(numa_nodes, ","), device.cpus);
}

std::string group_text(const Inventory& inventory, const NodeGroup& group) {
    const NodeHardware& node = inventory.nodes[group.members.front()];
    const Topology& topology = inventory.kinds[node.kind];
    std::string text =
        formatted("{} ({})\n", members_text(inventory, group), count_of(group.members.size(), "node"));
    for (const std::string& oddity : group.oddities)
        text += formatted("  ODD: {}\n", oddity);
    text += formatted("  {}, {}, {}, {}, {}\n", count_of(topology.count(HWLOC_OBJ_PACKAGE), "package"),
                      count_of(topology.count(HWLOC_OBJ_NUMANODE), "NUMA node"),
                      count_of(topology.count(HWLOC_OBJ_CORE), "core"),
                      count_of(topology.count(HWLOC_OBJ_PU), "thread"), size_text(node.memory));
    for (const FabricDevice& device : node.devices)
        text += device_line(device);
    if (node.devices.empty()) text += "  no fabric device\n";
    return text + formatted("  signature {}\n", topology.signature());
}

} // namespace

std::string members_text(const Inventory& inventory, const NodeGroup& group) {
    std::vector<std::string> names;
    names.reserve(group.members.size());
    for (const std::size_t member : group.members)
        names.push_back(inventory.nodes[member].name);
    return fold_hostlist(names);
}

std::string inventory_text(const Inventory& inventory) {
    std::vector<std::string> paragraphs;
    for (const NodeGroup& group : group_nodes(inventory))
        paragraphs.push_back(group_text(inventory, group));
    return join(paragraphs, "\n");
}

} // namespace muster::cli
