#pragma once

#include <muster/placement/allocation.hpp>
#include <muster/placement/binding.hpp>
#include <muster/request/request.hpp>
#include <muster/step/rank_table.hpp>

namespace muster {

/// The hardware of the named nodes, in their order. Identical nodes should share one object, and each must
/// stay where it is until the caller is done. It may cost a step, so it is asked only when the answer
/// matters.
using HardwareSource = std::function<std::vector<const Hardware*>(const std::vector<std::string>&)>;

/// Chooses each rank's node, and the policies by which the nodes will bind them. The layout lists the nodes
/// in the allocation's order. Throws Error if the request cannot be met in full.
Placement place(const Request& request, const Allocation& allocation, const HardwareSource& hardware);

/// The nodes of `cluster` that the request names, to be asked of Slurm. None if some program names none.
/// Throws Error for an entry that makes sense only in an allocation.
std::vector<std::string> requested_nodes(const Request& request, const Allocation& cluster);

/// Works out the masks, to show them.
RankTable tabulate(const Placement& placement, const HardwareSource& hardware);

} // namespace muster
