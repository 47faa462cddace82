#pragma once

#include <muster/base/environment.hpp>
#include <muster/base/fields.hpp>
#include <muster/step/ids.hpp>

#include <variant>

// Between slurmstepd, its tasks and the node's shim.
//
//   muster-shim TASKS [SITE-ARGUMENT...]
//   muster-shim --clean-up|--clean-up-cancelled [SITE-ARGUMENT...]    in place of a shim that did not finish
namespace muster {

/// The descriptors that a shim inherits.
enum ShimDescriptor : int {
    shim_plan_fd = 3,    ///< A file that holds the launch message.
    shim_cleanup_fd = 4, ///< A socket that keeps the list of what to remove, for the clean-up process.
    shim_control_fd = 5, ///< Packets of TaskNews come in. One goes out at the start, and one at a clean end.
};

/// From a task that is about to execute its program. The packet carries the task's own socket.
struct TaskArrived {
    std::uint32_t local_rank = 0;
    Rank rank{};
    int pid = 0;
    MUSTER_FIELDS(local_rank, rank, pid)
};

/// From slurmstepd.
struct TaskEnded {
    std::uint32_t local_rank = 0;
    int wait_status = 0;
    MUSTER_FIELDS(local_rank, wait_status)
};

using TaskNews = std::variant<TaskArrived, TaskEnded>;

/// The shim's answer, one frame on the task's socket. A task that gets none must not start.
struct TaskSetup {
    Environment set;
    std::vector<std::string> unset;
    std::vector<std::uint32_t> cpus;         ///< OS indexes. Empty: the mask stays.
    std::vector<std::uint32_t> memory_nodes; ///< For the memory policy that the task has. Empty: it stays.
    std::string directory;                   ///< Empty: it stays.
    std::string notice;                      ///< For the task to say once all this holds.
    MUSTER_FIELDS(set, unset, cpus, memory_nodes, directory, notice)
};

} // namespace muster
