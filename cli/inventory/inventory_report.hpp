#pragma once

#include <muster/hardware/inventory.hpp>

namespace muster::cli {

/// A paragraph for each group of identical nodes.
std::string inventory_text(const Inventory& inventory);
/// The same groups, and then each node with all attributes of its devices.
std::string inventory_json(const Inventory& inventory);

/// As a Slurm host list.
std::string members_text(const Inventory& inventory, const NodeGroup& group);

} // namespace muster::cli
