#pragma once

#include <muster/base/environment.hpp>

#include <cstdint>

// What srun does for itself, done for Muster at another time. All of this throws Error.
namespace muster::plugin {

/// Whether srun loads its MPI plugin before any hook can change which.
bool loads_mpi_plugin_early();
/// In place of the one that is loaded, if any. srun then loads no other.
void load_mpi_plugin(const std::string& type);

struct NewJob {
    std::uint32_t id = 0;
    Environment variables; ///< Those that srun gives the tasks only in a job that it has asked for itself.
};

/// Asks for the job that srun's options describe, and waits as srun does: with its messages, --immediate, and
/// signals that withdraw the request. Exits if there will be no job.
NewJob allocate_job();
/// Stops listening to slurmctld about that job.
void stop_watching_job();

/// Waits until `fd` is readable. False if srun is told to end first.
bool wait_unless_interrupted(int fd);

} // namespace muster::plugin
