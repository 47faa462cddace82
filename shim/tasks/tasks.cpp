#include "tasks.hpp"

#include <muster/base/error.hpp>
#include <muster/base/process.hpp>
#include <muster/base/unix_socket.hpp>
#include <muster/protocol/frame.hpp>
#include <muster/step/task_variables.hpp>

#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

namespace muster::shim {
namespace {

void note_arrival(Task& task, const TaskArrived& arrival, Packet& packet) {
    if (arrival.rank != task.rank)
        throw Error("Slurm has started rank {} where the plan has rank {}", number(arrival.rank),
                    number(task.rank));
    if (packet.descriptors.empty()) throw Error("it has run out of descriptors for its tasks");
    task.socket = std::move(packet.descriptors.front());
    task.pid = arrival.pid;
    task.process = watch_process(arrival.pid);
    task.group = getpgid(arrival.pid);
    try {
        task.cpus = affinity_of(arrival.pid);
    } catch (const Error&) {
        // It has just died, and slurmstepd is about to say so.
    }
}

/// Slurm puts a node's tasks in one process group, which this shim has inherited. With --pty it does not.
bool is_in_tasks_group() {
    return getpgrp() != getpgid(getppid()) && getpgrp() != getpid();
}

} // namespace

std::vector<Task> await_tasks(const NodeContext& context, std::uint32_t count) {
    const Layout& layout = context.plan.step.layout;
    std::vector<Task> tasks;
    for (const Rank rank : layout.ranks.ranks_on(context.node))
        tasks.push_back({.rank = rank, .application = application_of(layout, rank)});
    if (tasks.size() != count)
        throw Error("Slurm has started {} tasks where the plan has {}", count, tasks.size());

    for (std::size_t heard = 0; heard < count;) {
        auto packet = receive_packet(shim_control_fd);
        if (!packet) throw Error("slurmstepd has given up the launch");
        const auto news = unpack<TaskNews>(packet->bytes);
        Task& task = tasks.at(std::visit([](const auto& kind) { return kind.local_rank; }, news));
        if (!task.socket && !task.wait_status) ++heard;
        if (const auto* arrival = std::get_if<TaskArrived>(&news))
            note_arrival(task, *arrival, *packet);
        else
            task.wait_status = std::get<TaskEnded>(news).wait_status;
    }
    return tasks;
}

void set_step_variables(const NodeContext& context, std::vector<Task>& tasks) {
    Environment common = key_variables(context.plan.key);
    common["MPI_LOCALNRANKS"] = std::to_string(tasks.size());
    for (std::size_t local_rank = 0; local_rank < tasks.size(); ++local_rank) {
        Environment& variables = tasks[local_rank].setup.set;
        for (const auto& [name, value] : common)
            variables[name] = value;
        variables["MPI_LOCALRANKID"] = std::to_string(local_rank);
        variables["MUSTER_FABRIC_COORD"] = formatted("{},{},0", local_rank, number(context.node));
        variables.insert(context.plan.forwarded.begin(), context.plan.forwarded.end());
        const std::vector<ProgramSetup>& setups = context.plan.setups;
        if (setups.empty()) continue;
        const ProgramSetup& own = setups.at(setups.size() == 1 ? 0 : tasks[local_rank].application);
        tasks[local_rank].setup.directory = own.directory;
        for (const auto& [name, value] : own.environment)
            variables[name] = value;
    }
}

void release_tasks(const NodeContext& context, const std::vector<Task>& tasks) {
    const std::vector<std::string> stale = stale_variables(context.environment);
    for (const Task& task : tasks) {
        TaskSetup setup = task.setup;
        setup.unset.insert(setup.unset.end(), stale.begin(), stale.end());
        if (task.socket) send_frame(task.socket.get(), pack(setup));
    }
    trace(context, "the tasks are released");
}

bool has_exited(const Task& task) {
    pollfd watched{task.process.get(), POLLIN, 0};
    return !task.process || poll(&watched, 1, 0) > 0;
}

void terminate_tasks(const std::vector<Task>& tasks) {
    const bool grouped = is_in_tasks_group();
    if (grouped) kill(0, SIGTERM);
    for (const Task& task : tasks)
        if (!grouped || task.group != getpgrp()) signal_process(task.process, SIGTERM);
}

void kill_tasks(const std::vector<Task>& tasks) {
    // proctrack/linuxproc loses sight of a program whose wrapper has died. The shim steps out of the way.
    if (const pid_t group = getpgrp(); is_in_tasks_group() && setpgid(0, 0) == 0) kill(-group, SIGKILL);
    for (const Task& task : tasks)
        signal_process(task.process, SIGKILL);
}

} // namespace muster::shim
