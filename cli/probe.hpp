#pragma once

#include <muster/environment.hpp>
#include <muster/installation.hpp>
#include <muster/inventory.hpp>

#include <functional>

namespace muster::cli {

/// Told which nodes have yet to answer, a few times a second while there are any.
using Progress = std::function<void(const std::vector<std::string>& awaited)>;

/// Runs a short step on `nodes`, which are distinct nodes of the job that SLURM_JOB_ID in `environment`
/// names, beside whatever else runs there. The result lists them in the same order.
/// Throws Error, naming the nodes, if some do not answer in time.
Inventory probe_nodes(const std::vector<std::string>& nodes, const Environment& environment,
                      const Installation& installation, const Progress& progress = {});

} // namespace muster::cli
