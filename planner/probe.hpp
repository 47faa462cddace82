#pragma once

#include <muster/base/environment.hpp>
#include <muster/base/installation.hpp>
#include <muster/hardware/inventory.hpp>

#include <functional>

// A short step that asks nodes about their hardware, beside whatever else runs there.
namespace muster::planner {

/// Told which nodes have yet to answer, a few times a second while there are any.
using Progress = std::function<void(const std::vector<std::string>& awaited)>;

struct ProbeRequest {
    std::vector<std::string> nodes;        ///< Distinct nodes of the job that SLURM_JOB_ID names.
    std::optional<unsigned> job_component; ///< Where they are, in a heterogeneous job.
    Progress progress;
};

/// One for each component of the caller's job. Throws Error outside a job.
std::vector<ProbeRequest> job_requests(const Environment& environment);

/// Adds each of the nodes to `inventory`, in order, or to its failures. A topology that it already has is not
/// fetched again. Throws Error if no node answers.
void survey_nodes(Inventory& inventory, const ProbeRequest& request, const Environment& environment,
                  const Installation& installation);

/// The same for a caller that needs them all: throws Error, naming the nodes, if any fails.
Inventory probe_nodes(const ProbeRequest& request, const Environment& environment,
                      const Installation& installation);

/// Such as "n[3-4]: no answer in 60 s", one for each reason.
std::vector<std::string> failure_lines(const Inventory& inventory);

} // namespace muster::planner
