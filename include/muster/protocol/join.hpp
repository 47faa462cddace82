#pragma once

#include <muster/base/site.hpp>
#include <muster/step/placement.hpp>

#include <optional>
#include <variant>

// Between srun and the coordinator, on a Unix socket. srun first passes its standard output and error in a
// packet. Then, in frames: JoinRequest, JoinReply, and when srun is about to exit, an ExitStatus each way.
namespace muster {

/// The coordinator inherits its listening Unix socket as this descriptor.
constexpr int coordinator_listener_fd = 3;

/// Tells the srun of a spawned step where its parent's coordinator listens, and which request it serves.
constexpr const char* spawn_socket_variable = "SLURM_MUSTER_SPAWN_SOCKET";
constexpr const char* spawn_number_variable = "SLURM_MUSTER_SPAWN_NUMBER";
/// That srun inherits a file with the SpawnRequest as this descriptor.
constexpr int spawn_request_fd = 3;

/// Throws Error unless a coordinator may open enough descriptors for so many nodes.
void check_descriptor_limit(std::uint64_t nodes);

struct JoinRequest {
    std::string version;
    std::uint32_t job = 0;
    std::uint32_t step = 0;
    Placement placement; ///< With the step's real layout.
    std::uint32_t slots = 0;
    Site site;
    Environment environment;
    std::string slurm_directory; ///< Where srun and scancel are.
    std::optional<std::uint32_t> spawn_number;
    std::uint32_t kill_wait_seconds = 0;
    MUSTER_FIELDS(version, job, step, placement, slots, site, environment, slurm_directory, spawn_number,
                  kill_wait_seconds)
};

struct JoinReply {
    std::string launch_message;
    std::string refusal; ///< Why there is no plan.
    MUSTER_FIELDS(launch_message, refusal)
};

/// From srun, the status that Slurm has chosen; from the coordinator, the one to exit with.
struct ExitStatus {
    int status = 0;
    MUSTER_FIELDS(status)
};

} // namespace muster
