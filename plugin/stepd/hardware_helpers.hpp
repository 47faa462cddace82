#pragma once

#include "slurm/slurm_api.hpp"

// The plugin's part in learning a node's hardware. It links no hwloc, and leaves the work to helpers.
namespace muster::plugin {

/// In slurmd: starts muster-record-topology as an orphan, so that slurmd neither waits for it nor fails
/// with it.
void start_topology_recorder(const std::vector<std::string>& site_arguments);

/// In a task, as the user: if it is muster-probe, tells it the site's topology=.
void brief_probe(spank_t spank, const std::vector<std::string>& site_arguments);

} // namespace muster::plugin
