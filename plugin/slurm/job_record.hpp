#pragma once

#include <muster/step/slurm_facts.hpp>

namespace muster::plugin {

/// Two requests to slurmctld, about this job alone, which PrivateData does not refuse to its owner. In a
/// heterogeneous job, `job` is the leader and `group` picks the component. Throws Error.
JobRecord load_job_record(std::uint32_t job, std::uint32_t group);

/// From the release, slurm.conf and cgroup.conf.
SlurmTraits slurm_traits();

/// Both need symbols that srun has and the public library lacks. Another program calls this first.
void load_slurms_full_library();

} // namespace muster::plugin
