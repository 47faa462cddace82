#include <muster/base/format.hpp>
#include <muster/hardware/inventory.hpp>

#include <algorithm>
#include <tuple>

namespace muster {
namespace {

bool alike(const NodeHardware& first, const NodeHardware& second) {
    return first.kind == second.kind && similar_memory(first.memory, second.memory) &&
           std::equal(
               first.devices.begin(), first.devices.end(), second.devices.begin(), second.devices.end(),
               [](const FabricDevice& a, const FabricDevice& b) { return port_states(a) == port_states(b); });
}

const FabricDevice* find_device(const NodeHardware& node, const std::string& name) {
    const auto found = std::find_if(node.devices.begin(), node.devices.end(),
                                    [&](const FabricDevice& device) { return device.name == name; });
    return found == node.devices.end() ? nullptr : &*found;
}

/// A second port without a cable is usual, so an idle port counts only if it is the device's last, or if the
/// usual node's is in another state.
void add_port_oddities(std::vector<std::string>& oddities, const FabricDevice& device,
                       const FabricDevice* usual) {
    auto usual_states = port_states(usual != nullptr ? *usual : device);
    for (const auto& [port, state] : port_states(device))
        if (!is_active(device) || state != usual_states[port])
            oddities.push_back(formatted("{} port {} is {}", device.name, port, state));
}

std::vector<std::string> oddities_of(const Inventory& inventory, const NodeHardware& node,
                                     const NodeHardware& usual) {
    const Topology& topology = inventory.kinds[node.kind];
    const Topology& usual_topology = inventory.kinds[usual.kind];
    std::vector<std::string> oddities;
    for (const FabricDevice& device : usual.devices)
        if (find_device(node, device.name) == nullptr) oddities.push_back(device.name + " is missing");
    for (const FabricDevice& device : node.devices)
        if (find_device(usual, device.name) == nullptr) oddities.push_back(device.name + " is extra");
    const unsigned cores = topology.count(HWLOC_OBJ_CORE);
    const unsigned usual_cores = usual_topology.count(HWLOC_OBJ_CORE);
    if (cores != usual_cores)
        oddities.push_back(formatted("{} cores: {} instead of {}", cores < usual_cores ? "fewer" : "more",
                                     cores, usual_cores));

    if (oddities.empty() && node.kind != usual.kind)
        if (const auto difference = first_difference(topology, usual_topology))
            oddities.push_back(formatted("{}: {} instead of {}", difference->subject, difference->first,
                                         difference->second));
    if (!similar_memory(node.memory, usual.memory))
        oddities.push_back(formatted("{} memory: {} instead of {}",
                                     node.memory < usual.memory ? "less" : "more", size_text(node.memory),
                                     size_text(usual.memory)));
    for (const FabricDevice& device : node.devices)
        add_port_oddities(oddities, device, find_device(usual, device.name));
    return oddities;
}

} // namespace

std::vector<NodeGroup> group_nodes(const Inventory& inventory) {
    const auto example = [&](const NodeGroup& group) -> const NodeHardware& {
        return inventory.nodes[group.members.front()];
    };
    std::vector<NodeGroup> groups;
    for (std::size_t index = 0; index < inventory.nodes.size(); ++index) {
        auto group = std::find_if(groups.begin(), groups.end(), [&](const NodeGroup& candidate) {
            return alike(example(candidate), inventory.nodes[index]);
        });
        if (group == groups.end()) group = groups.emplace(groups.end());
        group->members.push_back(index);
    }

    const auto weight = [&](const NodeGroup& group) {
        const NodeHardware& node = example(group);
        return std::tuple(group.members.size(),
                          std::count_if(node.devices.begin(), node.devices.end(), is_active),
                          inventory.kinds[node.kind].count(HWLOC_OBJ_PU), node.memory);
    };
    std::stable_sort(groups.begin(), groups.end(),
                     [&](const NodeGroup& a, const NodeGroup& b) { return weight(a) > weight(b); });
    for (NodeGroup& group : groups)
        group.oddities = oddities_of(inventory, example(group), example(groups.front()));
    return groups;
}

} // namespace muster
