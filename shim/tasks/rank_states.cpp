#include "rank_states.hpp"

#include <muster/base/error.hpp>
#include <muster/base/process.hpp>

#include <sys/wait.h>

#include <algorithm>
#include <csignal>

namespace muster::shim {
namespace {

using namespace std::chrono_literals;

/// slurmstepd can take 100 ms to report an exit, and a wrapper script some more to follow its program.
constexpr auto time_to_confirm = 500ms;
/// Slurm signals a step's processes one by one. If that is what has killed a rank, the shim's turn is next.
constexpr auto time_for_slurms_signal = 100ms;
/// News of waits and exits is held back for so long. A healthy launch then sends next to none.
constexpr auto time_to_report = 150ms;

constexpr std::size_t max_abort_message = 400;

bool may_be_slurms_doing(int wait_status) {
    return WIFSIGNALED(wait_status) && (WTERMSIG(wait_status) == SIGTERM || WTERMSIG(wait_status) == SIGKILL);
}

} // namespace

RankStates::RankStates(Loop& loop, std::string host, const std::vector<Rank>& ranks, Handlers handlers)
    : host_(std::move(host)), handlers_(std::move(handlers)),
      confirmation_(loop, [this] { confirm_disconnection(); }),
      exit_report_(loop, [this] { report_exits(); }), wait_report_(loop, [this] { report_waits(); }) {
    for (const Rank rank : ranks)
        states_[rank];
}

void RankStates::connected(Rank rank) {
    ++states_.at(rank).connections;
    states_.at(rank).initialized = true;
}

void RankStates::finalized(Rank rank) {
    State& state = states_.at(rank);
    if (--state.connections == 0)
        for (Entry& entry : waits_) {
            if (entry.rank != rank || std::exchange(entry.is_abandoned, true)) continue;
            if (entry.wait.ordinal > 0) state.abandoned.push_back(entry.wait.awaited);
            wait_report_.start(time_to_report);
        }
    update(rank);
}

void RankStates::lost(Rank rank) {
    --states_.at(rank).connections;
    states_.at(rank).lost = true;
    update(rank);
}

void RankStates::ended(Rank rank, int wait_status) {
    if (std::exchange(states_.at(rank).wait_status, wait_status)) return;
    ++ended_;
    update(rank);
}

void RankStates::update(Rank rank) {
    const State& state = states_.at(rank);
    const bool is_disconnected =
        std::find(disconnected_.begin(), disconnected_.end(), rank) != disconnected_.end();
    if (failed_) {
        // The step is ending, and the rest is consequence.
    } else if (state.lost || (state.wait_status && state.connections > 0)) {
        // A task that has ended with its connection open may have a finalize request still unread.
        if (disconnected_.empty()) handlers_.report(RankDisconnected{});
        if (!is_disconnected) disconnected_.push_back(rank);
        confirmation_.start(time_to_confirm);
    } else if (state.wait_status) {
        std::erase(disconnected_, rank);
        if (disconnected_.empty()) confirmation_.stop();
        note_exit(rank);
    }
    if (!disconnected_.empty() && disconnected_.front() == rank && state.lost && state.wait_status) {
        confirmation_.stop();
        confirmation_.start(may_be_slurms_doing(*state.wait_status) ? time_for_slurms_signal : 0ms);
    }
    handlers_.changed();
}

void RankStates::confirm_disconnection() {
    const Rank rank = disconnected_.front();
    if (!has_ended(rank) && handlers_.has_exited(rank)) {
        handlers_.report(RankDisconnected{});
        return confirmation_.start(time_to_confirm);
    }
    fail_disconnected(rank);
    handlers_.changed();
}

void RankStates::fail_disconnected(Rank rank) {
    const std::optional<int> ending = states_.at(rank).wait_status;
    if (!ending) return fail(rank, 1, "ran a program that ended without finalizing");
    fail(rank, std::max(shell_status(*ending), 1),
         describe_ending(*ending) + (WIFSIGNALED(*ending) ? "" : " without finalizing"));
}

void RankStates::aborted(Rank rank, int code, std::string_view message) {
    // An MPI library aborts when it finds its peer dead.
    if (!disconnected_.empty() && states_.at(disconnected_.front()).lost) return;
    const int status = code & 0xff;
    fail(rank, status == 0 && code != 0 ? 1 : status,
         formatted("aborted with code {}{}{}", code, message.empty() ? "" : ": ",
                   message.substr(0, max_abort_message)));
}

void RankStates::misbehaved(Rank rank, std::string_view what) {
    fail(rank, 1, what);
}

void RankStates::fail(Rank rank, int status, std::string_view what) {
    disconnected_.clear();
    confirmation_.stop();
    if (!std::exchange(failed_, true))
        handlers_.report(Failure{status, formatted("rank {} on node {} {}", number(rank), host_, what)});
}

void RankStates::note_exit(Rank rank) {
    const State& state = states_.at(rank);
    const auto alike = [&](const RankExit& other) {
        return other.wait_status == state.wait_status && other.initialized == state.initialized &&
               other.collectives == state.collectives;
    };
    auto rank_exit = std::find_if(exits_.begin(), exits_.end(), alike);
    if (rank_exit == exits_.end())
        rank_exit = exits_.insert(rank_exit, {{}, *state.wait_status, state.initialized, state.collectives});
    std::vector<RankSet::Range> ranges = rank_exit->ranks.ranges();
    ranges.push_back({number(rank), 1});
    rank_exit->ranks = RankSet(std::move(ranges));
    exit_report_.start(time_to_report);
}

/// Once the node has left, nobody relays these, so whoever still waits in one would wait for ever.
void RankStates::retract_abandoned_collectives() {
    for (auto& [rank, state] : states_) {
        if (state.abandoned.empty()) continue;
        for (const ProcessSet& members : std::exchange(state.abandoned, {}))
            --state.collectives.at(members);
        note_exit(rank);
    }
}

void RankStates::report_exits() {
    if (all_ended()) retract_abandoned_collectives();
    for (const RankExit& rank_exit : std::exchange(exits_, {}))
        handlers_.report(rank_exit);
}

RankStates::Waiter RankStates::waits_in_collective(Rank rank, ProcessSet members, Protocol protocol) {
    const std::uint32_t ordinal = ++states_.at(rank).collectives[members];
    return begin_wait(rank, {std::move(members), ordinal, protocol});
}

void RankStates::has_withdrawn(Rank rank, const ProcessSet& members) {
    State& state = states_.at(rank);
    --state.collectives.at(members);
    if (const auto entry = std::find(state.abandoned.begin(), state.abandoned.end(), members);
        entry != state.abandoned.end())
        state.abandoned.erase(entry);
}

RankStates::Waiter RankStates::waits_for_value(Rank rank, ProcessId owner) {
    return begin_wait(rank, {{{owner.step, RankSet(owner.rank, 1)}}, 0});
}

RankStates::Waiter RankStates::begin_wait(Rank rank, Wait wait) {
    const auto entry = waits_.insert(waits_.end(), {std::move(wait), rank});
    wait_report_.start(time_to_report);
    return {nullptr, [this, entry](void* /*nothing*/) {
                if (!entry->is_new) wait_report_.start(time_to_report);
                waits_.erase(entry);
            }};
}

void RankStates::report_waits() {
    std::map<Wait, Rank> lasting;
    for (Entry& entry : waits_) {
        if (std::exchange(entry.is_new, false))
            wait_report_.start(time_to_report);
        else if (!entry.is_abandoned)
            lasting.emplace(entry.wait, entry.rank);
    }
    if (lasting == reported_waits_) return;
    reported_waits_ = lasting;
    handlers_.report(Waiting{std::move(lasting)});
}

RankSet RankStates::late() const {
    std::vector<Rank> ranks;
    for (const auto& [rank, state] : states_)
        if (state.connections == 0 && !state.wait_status) ranks.push_back(rank);
    return RankSet(ranks);
}

bool RankStates::any_connected() const {
    return std::any_of(states_.begin(), states_.end(),
                       [](const auto& entry) { return entry.second.connections > 0; });
}

} // namespace muster::shim
