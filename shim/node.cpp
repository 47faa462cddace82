#include "node.hpp"

#include <muster/base/error.hpp>
#include <muster/base/tcp.hpp>
#include <muster/base/unix_socket.hpp>

#include <sys/signalfd.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

namespace muster::shim {
namespace {

constexpr std::chrono::milliseconds time_to_see_errors{200};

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

Node::Node(Loop& loop, const NodeContext& context, std::vector<Task>& tasks, std::string library,
           bool has_omni_path, Handlers handlers)
    : loop_(loop), context_(context), tasks_(tasks), handlers_(std::move(handlers)),
      coordinator_(loop, identity_of(context), coordinator_of(context),
                   {.message = [this](const ToShim& message) { obey(message); },
                    .lost = [this](const std::string& why) { coordinator_lost(why); }}),
      steps_(context.plan.step, coordinator_),
      rank_states_(loop, context.host, ranks_of(tasks),
                   {.report = [this](const ToCoordinator& message) { report(message); },
                    .changed = [this] { leave_if_done(); },
                    .has_exited = [this](Rank rank) { return has_exited(task_of(rank)); }}),
      exchange_(loop, identity_of(context), context.site.ports, coordinator_, steps_, rank_states_),
      signals_(watch_for_sigterm()),
      signal_watch_(loop, signals_.get(), Watch::For::reading, [this] { read_signal(); }),
      delayed_termination_(loop, [this] { terminate(); }), grace_(loop,
                                                                  [this] {
                                                                      kill_tasks(tasks_);
                                                                      killed_ = true;
                                                                      leave_if_done();
                                                                  }),
      leave_deadline_(loop, handlers_.done) {
    coordinator_.send(Hello{{interface_hosts(), exchange_.mesh().port()}, std::move(library), has_omni_path});
    exchange_.prepare();
}

void Node::start() {
    if (context_.plan.binding.display_map) {
        Masks masks;
        for (const Task& task : tasks_)
            masks.cells.push_back(task.shown);
        coordinator_.send(masks);
    } else {
        release_tasks(context_, tasks_);
    }
    task_news_.emplace(loop_, shim_control_fd, Watch::For::reading, [this] { read_task_news(); });
    for (Task& task : tasks_)
        if (task.wait_status) note_ending(task, *task.wait_status);
}

void Node::fail(std::string_view cause) {
    report(Failure{.cause = formatted("the shim on node {} has failed: {}", context_.host, cause)});
}

void Node::report(const ToCoordinator& message) {
    read_signal(); // It may explain the rest.
    coordinator_.send(message);
}

void Node::obey(const ToShim& message) {
    std::visit(Overloaded{
                   [&](const FailCollectives& /*order*/) {
                       collectives_have_failed_ = true;
                       exchange_.fail_collectives();
                   },
                   [&](const Terminate& /*order*/) {
                       if (!collectives_have_failed_) return terminate();
                       delayed_termination_.start(time_to_see_errors);
                   },
                   [&](const UniverseChanged& news) { note(news); },
                   [&](const MapPrinted& /*news*/) { release_tasks(context_, tasks_); },
                   [&](const Dismissed& /*order*/) { leave(); },
                   [&](const WhoIsLate& /*question*/) { coordinator_.send(Late{rank_states_.late()}); },
                   [&](const Located& answer) { exchange_.mesh().located(answer); },
                   [&](const Event& event) { handlers_.event(event); },
                   [](const Answer& /*the coordinator's own*/) {},
               },
               message);
}

void Node::note(const UniverseChanged& news) {
    if (news.ended) {
        handlers_.step_ended(*news.ended);
        exchange_.forget(*news.ended);
    }
    steps_.note(news);
}

void Node::coordinator_lost(const std::string& where_and_why) {
    has_coordinator_ = false;
    // The coordinator names the nodes that it misses, and srun says if that has died. If the port is closed
    // to all, only the shims know, and the first speaks for them.
    const bool speaks = !coordinator_.has_connected() && context_.node == NodeIndex{0};
    if (speaks)
        say_without_waiting(
            formatted("node {} cannot reach srun's node at {}", context_.host, where_and_why));
    if (leaving_) return leave();
    // Once all tasks have died of a signal, srun drops the output that is still on its way.
    if (speaks) return delayed_termination_.start(time_to_see_errors);
    terminate();
}

void Node::read_task_news() {
    if (const auto packet = receive_packet(shim_control_fd)) {
        const auto ending = std::get<TaskEnded>(unpack<TaskNews>(packet->bytes));
        return note_ending(tasks_.at(ending.local_rank), ending.wait_status);
    }
    task_news_.reset();
    if (std::all_of(tasks_.begin(), tasks_.end(), [](const Task& task) { return task.wait_status; })) return;
    report(Failure{.cause = formatted("slurmstepd on node {} has died", context_.host)});
    kill_tasks(tasks_);
    for (Task& task : tasks_)
        note_ending(task, task.wait_status.value_or(SIGKILL));
}

const Task& Node::task_of(Rank rank) const {
    return *std::find_if(tasks_.begin(), tasks_.end(), [&](const Task& task) { return task.rank == rank; });
}

void Node::note_ending(Task& task, int wait_status) {
    task.wait_status = wait_status;
    rank_states_.ended(task.rank, wait_status);
    handlers_.task_ended(task.rank);
}

/// Slurm signals the shim along with the tasks, as at the time limit.
void Node::read_signal() {
    signalfd_siginfo signal{};
    const bool came = read(signals_.get(), &signal, sizeof signal) > 0;
    // Not the shim's own, nor that of a task that has signalled its process group.
    if (came && static_cast<pid_t>(signal.ssi_pid) == getppid()) coordinator_.send(Signalled{});
}

void Node::terminate() {
    if (std::exchange(terminating_, true)) return;
    terminate_tasks(tasks_);
    grace_.start(time_to_terminate);
}

void Node::leave_if_done() {
    // A program may still be handling SIGTERM behind a wrapper script that has died of it.
    if (!rank_states_.all_ended() || (terminating_ && !killed_ && rank_states_.any_connected())) return;
    if (std::exchange(leaving_, true)) return;
    trace(context_, "the tasks have ended");
    if (!has_coordinator_) return leave();
    rank_states_.report_exits();
    coordinator_.send(Leaving{});
}

void Node::leave() {
    if (terminating_) kill_tasks(tasks_);
    if (terminating_ || !has_coordinator_) return handlers_.done();
    leave_deadline_.start(identity_of(context_).timeout);
    exchange_.mesh().leave(handlers_.done);
}

} // namespace muster::shim
