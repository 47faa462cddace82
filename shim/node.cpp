#include "node.hpp"

#include <muster/base/error.hpp>
#include <muster/base/unix_socket.hpp>
#include <muster/net/tcp.hpp>

#include <sys/signalfd.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

namespace muster::shim {
namespace {

std::vector<Rank> ranks_of(const std::vector<Task>& tasks) {
    std::vector<Rank> ranks;
    ranks.reserve(tasks.size());
    for (const Task& task : tasks)
        ranks.push_back(task.rank);
    return ranks;
}

Descriptor watch_for_sigterm() {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    Descriptor fd(signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK));
    if (!fd) throw system_failure("cannot watch for signals");
    return fd;
}

} // namespace

Node::Node(Loop& loop, const Situation& situation, std::vector<Task>& tasks, std::string library,
           bool has_omni_path, Handlers handlers)
    : loop_(loop), situation_(situation), tasks_(tasks), handlers_(std::move(handlers)),
      uplink_(loop, identity_of(situation), coordinator_of(situation),
              {.message = [this](const ToShim& message) { obey(message); },
               .lost = [this](const std::string& why) { coordinator_lost(why); }}),
      exchange_(loop, identity_of(situation), situation.site.ports, situation.plan.step, uplink_),
      roster_(loop, situation.host, ranks_of(tasks),
              {.report = [this](const ToCoordinator& message) { report(message); },
               .changed = [this] { leave_if_done(); },
               .has_exited = [this](Rank rank) { return has_exited(task_of(rank)); }}),
      signals_(watch_for_sigterm()),
      signal_watch_(loop, signals_.get(), Watch::For::reading, [this] { read_signal(); }),
      grace_(loop,
             [this] {
                 kill_tasks(tasks_);
                 killed_ = true;
                 leave_if_done();
             }),
      departure_(loop, handlers_.done) {
    uplink_.send(Hello{{interface_hosts(), exchange_.mesh().port()}, std::move(library), has_omni_path});
    exchange_.prepare();
}

void Node::start() {
    release_tasks(situation_, tasks_);
    trace(situation_, "the tasks are released");
    task_news_.emplace(loop_, shim_control_fd, Watch::For::reading, [this] { read_task_news(); });
    for (Task& task : tasks_)
        if (task.wait_status) note_ending(task, *task.wait_status);
}

void Node::fail(std::string_view cause) {
    report(Failure{.cause = formatted("the shim on node {} has failed: {}", situation_.host, cause)});
}

void Node::report(const ToCoordinator& message) {
    read_signal(); // It may explain the rest.
    uplink_.send(message);
}

void Node::obey(const ToShim& message) {
    std::visit(Overloaded{
                   [&](const Terminate& /*order*/) { terminate(); },
                   [&](const Dismissed& /*order*/) { leave(); },
                   [&](const WhoIsLate& /*question*/) { uplink_.send(Late{roster_.late()}); },
                   [&](const Located& answer) { exchange_.mesh().located(answer); },
                   [&](const Event& event) { handlers_.event(event); },
                   [](const Answer& /*the uplink's own*/) {},
               },
               message);
}

void Node::coordinator_lost(const std::string& where_and_why) {
    has_coordinator_ = false;
    // The coordinator names the nodes that it misses, and srun says if that has died. If the port is closed
    // to all, only the shims know, and the first speaks for them.
    if (!uplink_.has_connected() && situation_.node == NodeIndex{0})
        say(formatted("node {} cannot reach srun's node at {}", situation_.host, where_and_why));
    if (leaving_) return leave();
    terminate();
}

void Node::read_task_news() {
    if (const auto packet = receive_packet(shim_control_fd)) {
        const auto ending = std::get<TaskEnded>(unpack<TaskNews>(packet->bytes));
        return note_ending(tasks_.at(ending.local_rank), ending.wait_status);
    }
    task_news_.reset();
    if (std::all_of(tasks_.begin(), tasks_.end(), [](const Task& task) { return task.wait_status; })) return;
    report(Failure{.cause = formatted("slurmstepd on node {} has died", situation_.host)});
    kill_tasks(tasks_);
    for (Task& task : tasks_)
        note_ending(task, task.wait_status.value_or(SIGKILL));
}

const Task& Node::task_of(Rank rank) const {
    return *std::find_if(tasks_.begin(), tasks_.end(), [&](const Task& task) { return task.rank == rank; });
}

void Node::note_ending(Task& task, int wait_status) {
    task.wait_status = wait_status;
    roster_.ended(task.rank, wait_status);
    handlers_.task_ended(task.rank);
}

/// Slurm signals the shim along with the tasks, as at the time limit.
void Node::read_signal() {
    signalfd_siginfo signal{};
    const bool came = read(signals_.get(), &signal, sizeof signal) > 0;
    // Not the shim's own, nor that of a task that has signalled its process group.
    if (came && static_cast<pid_t>(signal.ssi_pid) == getppid()) uplink_.send(Signalled{});
}

void Node::terminate() {
    if (std::exchange(terminating_, true)) return;
    terminate_tasks(tasks_);
    grace_.start(time_to_terminate);
}

void Node::leave_if_done() {
    // A program may still be handling SIGTERM behind a wrapper script that has died of it.
    if (!roster_.all_ended() || (terminating_ && !killed_ && roster_.any_connected())) return;
    if (std::exchange(leaving_, true)) return;
    trace(situation_, "the tasks have ended");
    if (!has_coordinator_) return leave();
    roster_.report_departures();
    uplink_.send(Leaving{});
}

void Node::leave() {
    if (terminating_) kill_tasks(tasks_);
    if (terminating_ || !has_coordinator_) return handlers_.done();
    departure_.start(identity_of(situation_).timeout);
    exchange_.mesh().leave(handlers_.done);
}

} // namespace muster::shim
