#pragma once

#include <muster/step/placement.hpp>

namespace muster {

/// One program of MPI_Comm_spawn_multiple. The texts are those of the options; empty if not given.
struct SpawnApplication {
    std::vector<std::string> argv;
    std::uint32_t count = 0;
    std::string directory;   ///< Empty: the parent srun's.
    Environment environment; ///< On top of the parent srun's.
    std::string host;
    std::string hostfile;
    std::string map_by;
    std::string bind_to;
    MUSTER_FIELDS(argv, count, directory, environment, host, hostfile, map_by, bind_to)
};

/// What the coordinator gives the srun of a spawned step, in place of placement options and a command.
struct SpawnRequest {
    std::vector<SpawnApplication> applications;
    std::vector<Placement> running; ///< The steps whose slots and CPUs are taken.
    MUSTER_FIELDS(applications, running)
};

} // namespace muster
