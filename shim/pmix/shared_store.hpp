#pragma once

#include "tasks/directories.hpp"

// The library can keep a step's data in its "hash" store, which copies the job's keys to every client and
// takes a round trip for each remote value, or, in OpenPMIx 4, in "ds21", which the clients map. ds21 starts
// a step up to twice as fast.
namespace muster::shim::pmix {

/// Whether ds21 is both faster and safe for this node's tasks.
bool suits_shared_store(const NodeContext& context, const Directories& directories,
                        const std::vector<Task>& tasks);

/// What the library and its clients must agree on.
Environment shared_store_variables();

} // namespace muster::shim::pmix
