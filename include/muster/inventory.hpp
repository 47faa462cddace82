#pragma once

#include <muster/fabric.hpp>

namespace muster {

/// What one node has of its own. The rest is in the topology of its kind.
struct NodeHardware {
    std::string name;
    std::size_t kind = 0; ///< Index into Inventory::kinds.
    std::uint64_t memory = 0;
    std::vector<FabricDevice> devices; ///< With today's port states.
};

/// The hardware of a list of nodes.
struct Inventory {
    std::vector<Topology> kinds; ///< One for each signature.
    std::vector<NodeHardware> nodes;
};

} // namespace muster
