#pragma once

#include <cstdint>
#include <optional>

// The job that a step runs in. srun asks for one only after its options are final, so where they depend on
// the nodes, the plugin asks first, in the same way.
namespace muster::plugin {

/// Nothing if srun has yet to ask for one.
std::optional<std::uint32_t> job_of_step();

/// Gets the job that srun's options describe, and makes srun run its step there. Throws Error.
std::uint32_t get_own_job();
/// Ends that job, if there is one, with srun's exit status.
void release_own_job(int status);

} // namespace muster::plugin
