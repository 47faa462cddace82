#pragma once

#include <muster/hardware/fabric.hpp>

namespace muster {

/// What one node has of its own. The rest is in the topology of its kind.
struct NodeHardware {
    std::string name;
    std::size_t kind = 0; ///< Index into Inventory::kinds.
    std::uint64_t memory = 0;
    std::vector<FabricDevice> devices; ///< With today's port states.
    std::string granted_cpus;          ///< Those that the job may use, as CpuSet::parse() reads them.
    bool is_real = true;               ///< Not if topology= describes another machine.
};

/// The hardware of a list of nodes.
struct Inventory {
    std::vector<Topology> kinds; ///< One for each signature.
    std::vector<NodeHardware> nodes;
    std::map<std::string, std::string> failures; ///< For each node that is not in `nodes`, the reason.
};

/// Nodes with the same topology, about the same memory, and their ports in the same states.
struct NodeGroup {
    std::vector<std::size_t> members; ///< Indexes into Inventory::nodes.
    /// What sets them apart, such as "hfi1_0 port 1 is down" or "fewer cores: 32 instead of 36".
    std::vector<std::string> oddities;
};

/// The first group is the usual kind of node, with which the others are compared: the largest, and of equally
/// large ones the best equipped. It is odd only if it has a device without an active port.
std::vector<NodeGroup> group_nodes(const Inventory& inventory);

} // namespace muster
