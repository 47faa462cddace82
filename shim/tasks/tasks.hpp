#pragma once

#include "node_context.hpp"

#include <muster/hardware/cpu_set.hpp>
#include <muster/protocol/handover.hpp>
#include <muster/step/rank_table.hpp>

namespace muster::shim {

/// One of the node's tasks. Its position among them is its local rank.
struct Task {
    Rank rank{};
    std::uint32_t application = 0;
    pid_t pid = 0;
    Descriptor process;
    pid_t group = 0;
    Descriptor socket;     ///< To the task itself.
    CpuSet cpus;           ///< Slurm's mask at first; after bind_tasks(), the one that the program will have.
    RankTable::Cell shown; ///< For --display-map.
    TaskSetup setup;
    std::optional<int> wait_status;
};

/// Waits until each of the node's tasks has reported, or has died before it could. Throws Error unless they
/// are the `count` ranks that the plan gives this node.
std::vector<Task> await_tasks(const NodeContext& context, std::uint32_t count);

/// Adds the variables that a task gets whichever protocol its program speaks, and its application's own.
void set_step_variables(const NodeContext& context, std::vector<Task>& tasks);
/// Lets the tasks execute their programs.
void release_tasks(const NodeContext& context, const std::vector<Task>& tasks);

/// True some time before slurmstepd says how: it runs the task epilogs first.
bool has_exited(const Task& task);

// These reach the programs behind wrapper scripts too.
void terminate_tasks(const std::vector<Task>& tasks);
void kill_tasks(const std::vector<Task>& tasks);

} // namespace muster::shim
