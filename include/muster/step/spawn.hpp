#pragma once

#include <muster/step/placement.hpp>

namespace muster {

/// One program of MPI_Comm_spawn_multiple. The texts are those of the options; empty if not given.
struct SpawnApplication {
    std::vector<std::string> argv;
    std::uint32_t count = 0;
    std::string directory;   ///< Empty: muster-place's own.
    Environment environment; ///< On top of muster-place's own.
    std::string host;
    std::string hostfile;
    std::string map_by;
    std::string bind_to;
    MUSTER_FIELDS(argv, count, directory, environment, host, hostfile, map_by, bind_to)
};

/// What `muster-place --spawn FD` reads from FD, encoded.
struct SpawnRequest {
    std::vector<SpawnApplication> applications;
    std::vector<Placement> running; ///< The steps whose slots and CPUs are taken.
    std::string srun = "srun";      ///< The path of the srun to start it with.
    MUSTER_FIELDS(applications, running, srun)
};

} // namespace muster
