#include "step.hpp"

#include <muster/base/error.hpp>
#include <muster/base/process.hpp>
#include <muster/base/tcp.hpp>
#include <muster/base/text.hpp>
#include <muster/step/hostlist.hpp>

#include <algorithm>
#include <csignal>

namespace muster::coordinator {
namespace {

using namespace std::chrono_literals;

/// scancel kills the shims along with the tasks, and the clean-up process then says that it was no fault.
constexpr auto time_for_cleanup = 400ms;
/// If several shims go at once it is hardly anything else, and all their clean-up processes call at once.
constexpr auto time_for_many_cleanups = 1200ms;
/// After KillWait, Slurm's SIGKILL has yet to reach every node.
constexpr auto time_for_slurms_kill = 3s;
/// Slurm delays a large step's exit messages by up to 5 s, and a core dump takes time.
constexpr auto time_for_slurm = 30s;

} // namespace

Step::Step(Loop& loop, Launcher launcher, JoinRequest request, StepDescription description, Fault fault)
    : launcher_(std::move(launcher)), request_(std::move(request)), description_(std::move(description)),
      fault_(std::move(fault)), hosts_(expand_hostlist(description_.layout.nodes)), nodes_(hosts_.size()),
      absence_(loop, [this] { report_absent_nodes(); }),
      lost_shim_report_(loop, [this] { report_lost_shims(); }),
      kill_wait_(loop, [this] { kill_wait_is_over(); }),
      // srun answers SIGTERM by having Slurm kill the whole step, and stops waiting for nodes that are
      // silent.
      force_early_(loop,
                   [this] {
                       if (!hosts_in(State::absent).empty() || !hosts_in(State::lost).empty())
                           signal_process(launcher_.process, SIGTERM);
                   }),
      force_(loop, [this] { signal_process(launcher_.process, SIGTERM); }) {
    if (request_.placement.binding.display_map) map_.emplace(request_.placement);
}

void Step::note_masks(NodeIndex index, Masks masks) {
    if (!map_) throw Error("a shim's message is out of turn");
    map_->note(index, std::move(masks.cells));
    is_awaited();
    if (!map_->is_complete()) return;
    const auto printed = [this, alive = std::weak_ptr(alive_)](const std::optional<std::string>& failure) {
        if (alive.expired()) return;
        if (failure) return fault_({.cause = formatted("--display-map: {}", *failure)});
        broadcast(MapPrinted{});
    };
    launcher_.console->output().write(map_->text(), printed);
    map_.reset();
}

std::string Step::hosts_in(State state) const {
    std::vector<std::string> names;
    for (std::size_t node = 0; node < nodes_.size(); ++node)
        if (nodes_[node].state == state) names.push_back(hosts_[node]);
    return fold_hostlist(names);
}

void Step::arrived(NodeIndex index, Link& link, Endpoint endpoint) {
    Node& node = nodes_.at(number(index));
    if (node.state != State::absent) throw Error("node {} has a shim already", hosts_[number(index)]);
    node.state = State::running;
    node.link = &link;
    node.endpoint = std::move(endpoint);
    answer_seekers(node);
    for (const Payload& message : std::exchange(node.unsent, {}))
        link.send(*message);
    if (ending_) send(index, Terminate{});
}

void Step::leaving(NodeIndex index) {
    Node& node = nodes_.at(number(index));
    node.state = State::finished;
    answer_seekers(node);
    if (node.holds == 0) send(index, Dismissed{});
}

void Step::lost(NodeIndex index, const Link::Ending& ending) {
    Node& node = nodes_.at(number(index));
    node.link = nullptr;
    if (node.state != State::running) return;
    node.state = State::lost;
    if (ending.by_peer) {
        if (++broken_links_ > 1) lost_shim_report_.stop();
        return lost_shim_report_.start(broken_links_ > 1 ? time_for_many_cleanups : time_for_cleanup);
    }
    fault_({.cause = formatted("cannot reach node {} at {} port {}: {}", hosts_[number(index)],
                               node.endpoint.hosts.front(), node.endpoint.port, ending.reason)});
}

void Step::cleaned_up(NodeIndex index, const CleanedUp& news) {
    Node& node = nodes_.at(number(index));
    const bool had_finished = std::exchange(node.state, State::finished) == State::finished;
    answer_seekers(node);
    if (had_finished) return;
    const std::string& host = hosts_[number(index)];
    if (news.had_shim && !news.cancelled)
        return fault_({.cause = formatted("the shim on node {} has died", host)});
    if (!news.had_shim) return fault_({.cause = formatted("the tasks on node {} failed to start", host)});
    // If Slurm is killing the whole step, the other nodes go the same way. Otherwise they must be told.
    if (unexplained_.empty()) unexplained_ = host;
    lost_shim_report_.start(time_for_cleanup);
}

void Step::report_lost_shims() {
    if (const std::string lost = hosts_in(State::lost); !lost.empty())
        fault_({.cause = formatted("the shim on node {} has died", lost)});
    else if (!unexplained_.empty() && !hosts_in(State::running).empty())
        fault_({128 + SIGKILL, formatted("the shim and all tasks on node {} were killed", unexplained_)});
}

void Step::report_absent_nodes() {
    const std::string absent = hosts_in(State::absent);
    if (absent.empty()) return;
    fault_(
        {.cause = formatted("node {} has not reached srun's node at {} port {}; check that the node is up, "
                            "that the port is open, and that muster.so is in the node's plugstack.conf",
                            absent, join(interface_hosts(), " or "), launcher_.port)});
}

void Step::send(NodeIndex index, const ToShim& message) {
    if (Link* link = nodes_.at(number(index)).link) link->send(pack(message));
}

void Step::deliver(NodeIndex index, const Payload& message) {
    Node& node = nodes_.at(number(index));
    if (node.state == State::absent) node.unsent.push_back(message);
    if (node.link != nullptr) node.link->send(*message);
}

void Step::tell_followers(const UniverseChanged& news) {
    for (const NodeIndex index : followers_)
        send(index, news);
}

void Step::broadcast(const ToShim& message) {
    const std::string packed = pack(message);
    for (const Node& node : nodes_)
        if (node.state == State::running) node.link->send(packed);
}

bool Step::has_arrived(NodeIndex index) const {
    return nodes_.at(number(index)).state != State::absent;
}

bool Step::is_running(NodeIndex index) const {
    return nodes_.at(number(index)).state == State::running;
}

void Step::locate(NodeIndex index, std::function<void(const std::optional<Endpoint>&)> found) {
    Node& node = nodes_.at(number(index));
    node.seekers.push_back(std::move(found));
    if (node.state != State::absent) answer_seekers(node);
}

void Step::answer_seekers(Node& node) {
    for (const auto& found : std::exchange(node.seekers, {}))
        found(node.state == State::running ? std::optional(node.endpoint) : std::nullopt);
}

void Step::hold(NodeIndex index) {
    ++nodes_.at(number(index)).holds;
}

void Step::release(NodeIndex index) {
    Node& node = nodes_.at(number(index));
    if (--node.holds == 0 && node.state == State::finished) send(index, Dismissed{});
}

void Step::is_awaited() {
    // The news of the wait has taken some time, and so will the step's end.
    absence_.start(std::chrono::seconds(request_.site.timeout_seconds) - 500ms);
}

void Step::signalled() {
    in_kill_wait_ = true;
    kill_wait_.stop();
    kill_wait_.start(std::chrono::seconds(request_.kill_wait_seconds) + time_for_slurms_kill);
}

bool Step::puts_off(const Failure& failure) {
    if (!in_kill_wait_) return false;
    if (!put_off_) put_off_ = failure;
    return true;
}

/// So it was only a signal, as from scancel --signal=TERM.
void Step::kill_wait_is_over() {
    in_kill_wait_ = false;
    if (put_off_) fault_(*put_off_);
}

void Step::end(std::optional<int> status) {
    if (std::exchange(ending_, true)) return;
    own_status_ = status;
    broadcast(Terminate{});
    if (slurm_status_) return;
    if (!hosts_in(State::lost).empty()) signal_through_slurm();
    force_early_.start(time_to_terminate + 200ms);
    force_.start(time_for_slurm);
}

/// Tasks that have lost their shim get their SIGTERM from Slurm.
void Step::signal_through_slurm() {
    try {
        start_process(
            {.argv = {request_.slurm_directory + "/scancel", "--signal=TERM", description_.slurm_id},
             .environment = request_.environment,
             .descriptors = {-1, -1, -1}});
    } catch (const Error&) {
        // They still get srun's SIGKILL.
    }
}

void Step::inherit_status(int status) {
    inherited_status_ = std::max(inherited_status_, status);
}

void Step::srun_is_done(int slurm_status) {
    slurm_status_ = slurm_status;
    for (Timer* timer : {&absence_, &lost_shim_report_, &kill_wait_, &force_early_, &force_})
        timer->stop();
    if (std::exchange(in_kill_wait_, false)) return;
    if (slurm_status != 128 + SIGKILL) report_lost_shims();
    // If the step has failed without any node, srun or the first node's shim has said why.
    const bool any_came = std::any_of(nodes_.begin(), nodes_.end(),
                                      [](const Node& node) { return node.state != State::absent; });
    if (any_came || slurm_status == 0) report_absent_nodes();
}

bool Step::has_ended_in_order() const {
    return unexplained_.empty() && !put_off_ &&
           std::all_of(nodes_.begin(), nodes_.end(),
                       [](const Node& node) { return node.state == State::finished; });
}

std::optional<int> Step::exit_status() const {
    if (!slurm_status_) return std::nullopt;
    return own_status_.value_or(*slurm_status_ != 0 ? *slurm_status_ : inherited_status_);
}

} // namespace muster::coordinator
