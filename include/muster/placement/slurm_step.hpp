#pragma once

#include <muster/placement/placer.hpp>
#include <muster/step/slurm_facts.hpp>

// Placement in Slurm's own terms: the changes to srun's options that make Slurm start what was planned.
namespace muster {

struct SlurmStep {
    Placement placement;
    std::vector<OptionChange> changes; ///< To be made in this order.
    /// The changes ask for a job, and the step is to be planned again when that exists.
    bool needs_job = false;
};

/// Within a job. Throws Error if the request cannot be met in full, beside all of `settings`.
SlurmStep plan_step(const Request& request, const SrunSettings& settings, const Allocation& allocation,
                    const HardwareSource& hardware, const SlurmTraits& slurm);

/// Where srun has yet to ask for a job. `cluster` has at least the nodes that the request names.
SlurmStep plan_job(const Request& request, const SrunSettings& settings, const Allocation& cluster,
                   const SlurmTraits& slurm);

/// The request for the step of the job that plan_job() has asked for, which has so many nodes.
Request for_own_job(Request request, std::size_t nodes);

} // namespace muster
