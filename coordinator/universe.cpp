#include "universe.hpp"

#include "node_ranks.hpp"

#include <muster/base/error.hpp>
#include <muster/base/installation.hpp>
#include <muster/base/process.hpp>
#include <muster/step/hostlist.hpp>
#include <muster/step/task_variables.hpp>

#include <sys/wait.h>

#include <algorithm>
#include <csignal>

namespace muster::coordinator {
namespace {

/// A wait that has just been answered is still on record for a moment.
constexpr std::chrono::seconds time_to_withdraw_waits{1};

/// Open MPI 5 keeps a namespace's number in 15 bits.
constexpr std::size_t max_steps = 32767;

int status_for(int wait_status) {
    return std::max(shell_status(wait_status), 1);
}

} // namespace

Universe::Universe(Loop& loop, std::string socket_name)
    : loop_(loop), names_(loop),
      spawner_(loop, std::move(socket_name),
               {.running =
                    [this] {
                        std::vector<Placement> running;
                        for (const auto& [number, member] : members_)
                            running.push_back(member.step->request().placement);
                        return running;
                    },
                .slots_are_coming =
                    [this] {
                        return std::any_of(members_.begin(), members_.end(),
                                           [](const auto& member) { return member.second.has_disconnected; });
                    },
                .ended = [this](ProcessId parent, int status) { child_has_ended(parent, status); }}),
      broken_step_report_(loop, [this] { note_broken_steps(); }) {}

Step* Universe::find(StepNumber step) {
    const auto member = members_.find(step);
    return member == members_.end() ? nullptr : &*member->second.step;
}

StepDescription Universe::describe_new_step(const JoinRequest& request) const {
    std::vector<const Step*> others;
    for (const auto& [number, member] : members_)
        others.push_back(&*member.step);
    const StepDescription* last = descriptions_.empty() ? nullptr : &descriptions_.back();
    StepDescription description{
        .number = StepNumber(descriptions_.size()),
        .slurm_id = formatted("{}.{}", request.job, request.step),
        .layout = request.placement.layout,
        .slots = request.slots,
        .rank_offset = last != nullptr ? last->rank_offset + last->layout.ranks.size() : 0,
        .first_node_ranks = first_free_node_ranks(request.placement.layout, others),
    };
    if (request.spawn_number) description.parent = spawner_.expected(*request.spawn_number).parent;
    description.validate();
    return description;
}

Plan Universe::admit(Launcher launcher, JoinRequest request, Dismiss dismiss) {
    if (request.version != version())
        throw Error("srun has Muster {}, but the universe's coordinator has {}", request.version, version());
    if (descriptions_.empty()) {
        job_ = request.job;
        name_ = formatted("muster.{}.{}", request.job, request.step);
    }
    if (request.job != job_) throw Error("the universe belongs to job {}, not to job {}", job_, request.job);
    if (descriptions_.size() == max_steps) throw Error("a universe can have at most {} steps", max_steps);

    const bool spawned = request.spawn_number.has_value();
    Plan plan{
        .universe = name_,
        .step = describe_new_step(request),
        .binding = request.placement.binding,
        .setups = request.placement.setups,
        .key = key_,
        .forwarded = forwarded_variables(request.environment, request.site),
        .ports = request.site.ports,
        .rank_memory_mib = request.site.rank_memory_mib,
        .debug = lookup(request.environment, "MUSTER_DEBUG").value_or("0") != "0",
    };
    if (spawned && find(plan.step.parent->step)->is_ending()) throw Error("the parent step is ending");
    descriptions_.push_back(plan.step);
    if (spawned) plan.presets = spawner_.expected(*request.spawn_number).presets;
    announce(UniverseChanged{});
    Member& member = members_[plan.step.number];
    member.dismiss = std::move(dismiss);
    member.must_initialize = spawned && spawner_.expected(*request.spawn_number).must_initialize;
    member.step.emplace(loop_, std::move(launcher), std::move(request), plan.step,
                        [this, step = plan.step.number](const Failure& failure) { fail(step, failure); });
    member.init_watchdog.emplace(loop_, *member.step, wait_graph_);
    if (member.must_initialize) member.step->is_awaited();
    if (spawned) spawner_.joined(plan.step);
    return plan;
}

void Universe::announce(const UniverseChanged& news) {
    for (auto& [number, member] : members_)
        member.step->tell_followers(news);
}

bool Universe::descends_from(StepNumber step, StepNumber ancestor) const {
    const std::optional<ProcessId>& parent = descriptions_.at(number(step)).parent;
    return step == ancestor || (parent && descends_from(parent->step, ancestor));
}

void Universe::fail(StepNumber culprit, const Failure& failure) {
    if (Step* step = find(culprit); step != nullptr && (step->is_ending() || step->puts_off(failure))) return;
    const StepDescription& origin = descriptions_.at(number(culprit));
    std::vector<ConnectedSteps::StepPair> spawn_trees;
    for (const auto& [child, member] : members_)
        if (const auto& parent = member.step->description().parent)
            spawn_trees.emplace_back(child, parent->step);
    for (const StepNumber affected : connected_.failing_with(culprit, std::move(spawn_trees))) {
        Step* step = find(affected);
        if (step == nullptr || step->is_ending()) continue;
        step->end(failure.status);
        // A spawned step writes to its parent's streams, so one line serves the spawn tree.
        if (!step->description().parent) {
            const char* relation = descends_from(culprit, affected) ? "spawned" : "connected";
            step->launcher().console->say(affected == culprit ? failure.cause
                                                              : formatted("in the {} step {}, {}", relation,
                                                                          origin.slurm_id, failure.cause));
        }
        loop_.post([this, affected] { spawner_.cancel(affected); });
    }
}

void Universe::note_connection(const Connection& connection) {
    for (const StepNumber other : connection.steps) {
        const StepNumber first = connection.steps.front();
        if (other == first || find(other) == nullptr || find(first) == nullptr) continue;
        if (connection.connected)
            connected_.connect(first, other);
        else
            connected_.disconnect(first, other);
        if (find(other)->description().parent) members_.at(other).has_disconnected = !connection.connected;
    }
}

void Universe::srun_is_done(StepNumber number, std::optional<int> slurm_status) {
    Step* step = find(number);
    if (step == nullptr || step->exit_status()) return;
    step->srun_is_done(slurm_status.value_or(128 + SIGKILL));
    // A shim stays until its children have ended, so an srun that is done before them was cancelled.
    const bool has_children = spawner_.has_children(number);
    const bool cut_short = has_children || !slurm_status || !step->has_ended_in_order();
    if (cut_short && (connected_.is_connected(number) || has_children || step->description().parent))
        fail(number, {std::max(*step->exit_status(), 1), "the step was cancelled"});
    if (cut_short || step->is_ending()) {
        broken_steps_.emplace(number, std::max(*step->exit_status(), 1));
        broken_step_report_.stop();
        broken_step_report_.start(time_to_withdraw_waits);
    }
    step->end(std::nullopt);
    dismiss_finished_steps();
}

/// Their shims have reported no exits, and a step that is not connected yet may be waiting for them.
void Universe::note_broken_steps() {
    for (const auto& [step, status] : std::exchange(broken_steps_, {})) {
        const RankSet all(Rank{0}, descriptions_.at(number(step)).layout.ranks.size());
        ended_broken_.insert(step);
        report(wait_graph_.note(step,
                                {.ranks = all, .wait_status = W_EXITCODE(status, 0), .initialized = true}));
    }
}

void Universe::dismiss_finished_steps() {
    for (auto member = members_.begin(); member != members_.end();) {
        const StepNumber number = member->first;
        const std::optional<int> status = member->second.step->exit_status();
        if (!status || spawner_.has_children(number)) {
            ++member;
            continue;
        }
        member->second.step->launcher().console->summarize();
        const Dismiss dismiss = std::move(member->second.dismiss);
        member = members_.erase(member);
        names_.step_has_ended(number);
        wait_graph_.forget_waits(number);
        connected_.step_has_ended(number);
        announce(UniverseChanged{number});
        dismiss(*status);
    }
    loop_.post([this] { spawner_.advance(); });
}

void Universe::note(StepNumber number, const RankExit& rank_exit) {
    const Member& member = members_.at(number);
    names_.ranks_have_ended(number, rank_exit.ranks);
    if (member.must_initialize && !rank_exit.initialized)
        return report(WaitGraph::Stall{{number, rank_exit.ranks.front()},
                                       rank_exit.wait_status,
                                       false,
                                       *member.step->description().parent});
    report(wait_graph_.note(number, rank_exit));
}

void Universe::note(NodeId node, const Waiting& waiting) {
    for (const auto& [wait, rank] : waiting.waits)
        for (const auto& [number, ranks] : wait.awaited)
            if (const auto member = members_.find(number); member != members_.end()) {
                member->second.step->is_awaited();
                member->second.init_watchdog->is_awaited();
            }
    report(wait_graph_.note(node, waiting));
    if (find(node.step)->is_ending()) return;
    for (const auto& [wait, rank] : waiting.waits)
        if (const auto ranks = wait_graph_.crossed_protocols(wait))
            fail(node.step,
                 {.cause = formatted(
                      "{} speaks PMIx, but {} speaks PMI; build one world's programs with one MPI library",
                      name_of(ranks->first, node.step), name_of(ranks->second, node.step))});
}

void Universe::note(StepNumber step, const Late& late) {
    members_.at(step).init_watchdog->note(late);
}

std::string Universe::name_of(ProcessId process, StepNumber reader) const {
    const StepDescription& step = descriptions_.at(number(process.step));
    return formatted("rank {}{} on node {}", number(process.rank),
                     process.step == reader ? "" : " of step " + step.slurm_id,
                     expand_hostlist(step.layout.nodes).at(number(step.layout.ranks.node_of(process.rank))));
}

void Universe::report(const std::optional<WaitGraph::Stall>& stall) {
    Step* waiter = stall ? find(stall->waiter.step) : nullptr;
    if (waiter == nullptr || waiter->is_ending()) return;
    if (ended_broken_.contains(stall->absent.step))
        return fail(stall->waiter.step,
                    {status_for(stall->wait_status),
                     formatted("step {} has failed or was cancelled, while this step waits for it",
                               descriptions_.at(number(stall->absent.step)).slurm_id)});
    if (stall->initialized) waiter->broadcast(FailCollectives{});
    fail(stall->waiter.step,
         {status_for(stall->wait_status),
          formatted("{} {} {}, while other ranks wait for it", name_of(stall->absent, stall->waiter.step),
                    describe_ending(stall->wait_status),
                    stall->initialized ? "after finalizing" : "before initializing")});
}

void Universe::serve(NodeId asker, const ServiceRequest& request) {
    Step& step = *find(asker.step);
    const std::string& host = step.hosts().at(number(asker.index));
    const auto reply = [this, asker, id = request.id](Answer answer) {
        answer.id = id;
        if (Step* still_there = find(asker.step)) still_there->send(asker.index, answer);
    };
    std::visit(Overloaded{
                   [&](const Publish& names) { reply({.outcome = names_.publish(names, host)}); },
                   [&](const Unpublish& keys) { reply({.outcome = names_.unpublish(keys)}); },
                   [&](const Lookup& keys) {
                       names_.lookup(keys, host, [reply](Outcome outcome, std::vector<Name> names) {
                           reply({.outcome = outcome, .names = std::move(names)});
                       });
                   },
                   [&](const Log& message) { step.launcher().console->log(message, [reply] { reply({}); }); },
                   [&](const Describe& wanted) {
                       step.add_follower(asker.index);
                       reply(describe(wanted));
                       for (const StepNumber other : wanted.steps)
                           if (find(other) == nullptr) step.send(asker.index, UniverseChanged{other});
                   },
                   [&](const Spawn& programs) {
                       if (step.is_ending()) return reply({.outcome = Outcome::failed});
                       step.add_follower(asker.index);
                       step.hold(asker.index);
                       spawner_.spawn(step, programs, [reply](const StepDescription* child) {
                           reply(child != nullptr ? Answer{.steps = {*child}}
                                                  : Answer{.outcome = Outcome::failed});
                       });
                   },
               },
               request.question);
}

Answer Universe::describe(const Describe& wanted) const {
    Answer answer;
    if (wanted.steps.empty())
        for (const auto& [number, member] : members_)
            answer.steps.push_back(member.step->description());
    for (const StepNumber step : wanted.steps) {
        if (number(step) >= descriptions_.size()) return {.outcome = Outcome::not_found};
        answer.steps.push_back(descriptions_[number(step)]);
    }
    return answer;
}

void Universe::child_has_ended(ProcessId parent, int status) {
    Step& step = *find(parent.step);
    step.inherit_status(status);
    step.release(step.description().layout.ranks.node_of(parent.rank));
    dismiss_finished_steps();
}

void Universe::forward(NodeId source, const Event& event) {
    const Payload message = make_payload(pack(ToShim(event)));
    for (auto& [number, member] : members_) {
        if (event.audience && !event.audience->contains(number)) continue;
        const RankMap& map = member.step->description().layout.ranks;
        // An audience may name ranks that do not exist. Each node picks its own from it.
        const bool is_narrow = event.audience && event.audience->at(number).limit() <= map.size();
        for (const NodeIndex node : nodes_of(map, is_narrow ? event.audience->at(number) : everyone()))
            if (NodeId{number, node} != source) member.step->deliver(node, message);
    }
}

} // namespace muster::coordinator
