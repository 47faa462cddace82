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
/// News of waits and departures is held back for so long. A healthy launch then sends next to none.
constexpr auto time_to_report = 150ms;

constexpr std::size_t max_abort_message = 400;

bool may_be_slurms_doing(int wait_status) {
    return WIFSIGNALED(wait_status) && (WTERMSIG(wait_status) == SIGTERM || WTERMSIG(wait_status) == SIGKILL);
}

} // namespace

Roster::Roster(Loop& loop, std::string host, const std::vector<Rank>& ranks, Handlers handlers)
    : host_(std::move(host)), handlers_(std::move(handlers)),
      suspicion_(loop, [this] { confirm_suspicion(); }),
      departure_report_(loop, [this] { report_departures(); }),
      wait_report_(loop, [this] { report_waits(); }) {
    for (const Rank rank : ranks)
        states_[rank];
}

void Roster::connected(Rank rank) {
    ++states_.at(rank).connections;
    states_.at(rank).initialized = true;
}

void Roster::finalized(Rank rank) {
    for (const Entry& entry : waits_)
        if (entry.rank == rank && entry.wait.ordinal > 0)
            states_.at(rank).abandoned.push_back(entry.wait.awaited);
    --states_.at(rank).connections;
    judge(rank);
}

void Roster::lost(Rank rank) {
    --states_.at(rank).connections;
    states_.at(rank).lost = true;
    judge(rank);
}

void Roster::ended(Rank rank, int wait_status) {
    if (std::exchange(states_.at(rank).wait_status, wait_status)) return;
    ++ended_;
    judge(rank);
}

void Roster::judge(Rank rank) {
    const State& state = states_.at(rank);
    const bool is_suspect = std::find(suspects_.begin(), suspects_.end(), rank) != suspects_.end();
    if (failed_) {
        // The step is ending, and the rest is consequence.
    } else if (state.lost || (state.wait_status && state.connections > 0)) {
        // A task that has ended with its connection open may have a finalize request still unread.
        if (suspects_.empty()) handlers_.report(Faltering{});
        if (!is_suspect) suspects_.push_back(rank);
        suspicion_.start(time_to_confirm);
    } else if (state.wait_status) {
        std::erase(suspects_, rank);
        if (suspects_.empty()) suspicion_.stop();
        depart(rank);
    }
    if (!suspects_.empty() && suspects_.front() == rank && state.lost && state.wait_status) {
        suspicion_.stop();
        suspicion_.start(may_be_slurms_doing(*state.wait_status) ? time_for_slurms_signal : 0ms);
    }
    handlers_.changed();
}

void Roster::confirm_suspicion() {
    const Rank rank = suspects_.front();
    if (!has_ended(rank) && handlers_.has_exited(rank)) {
        handlers_.report(Faltering{});
        return suspicion_.start(time_to_confirm);
    }
    convict(rank);
    handlers_.changed();
}

void Roster::convict(Rank rank) {
    const std::optional<int> ending = states_.at(rank).wait_status;
    if (!ending) return fail(rank, 1, "ran a program that ended without finalizing");
    fail(rank, std::max(shell_status(*ending), 1),
         describe_ending(*ending) + (WIFSIGNALED(*ending) ? "" : " without finalizing"));
}

void Roster::aborted(Rank rank, int code, std::string_view message) {
    // An MPI library aborts when it finds its peer dead.
    if (!suspects_.empty() && states_.at(suspects_.front()).lost) return;
    const int status = code & 0xff;
    fail(rank, status == 0 && code != 0 ? 1 : status,
         formatted("aborted with code {}{}{}", code, message.empty() ? "" : ": ",
                   message.substr(0, max_abort_message)));
}

void Roster::misbehaved(Rank rank, std::string_view what) {
    fail(rank, 1, what);
}

void Roster::fail(Rank rank, int status, std::string_view what) {
    suspects_.clear();
    suspicion_.stop();
    if (!std::exchange(failed_, true))
        handlers_.report(Failure{status, formatted("rank {} on node {} {}", number(rank), host_, what)});
}

void Roster::depart(Rank rank) {
    const State& state = states_.at(rank);
    const auto alike = [&](const Departure& other) {
        return other.wait_status == state.wait_status && other.initialized == state.initialized &&
               other.collectives == state.collectives;
    };
    auto departure = std::find_if(departures_.begin(), departures_.end(), alike);
    if (departure == departures_.end())
        departure =
            departures_.insert(departure, {{}, *state.wait_status, state.initialized, state.collectives});
    std::vector<RankSet::Range> ranges = departure->ranks.ranges();
    ranges.push_back({number(rank), 1});
    departure->ranks = RankSet(std::move(ranges));
    departure_report_.start(time_to_report);
}

/// Once the node has left, nobody relays these, so whoever still waits in one would wait for ever.
void Roster::retract_abandoned_collectives() {
    for (auto& [rank, state] : states_) {
        if (state.abandoned.empty()) continue;
        for (const ProcessSet& members : std::exchange(state.abandoned, {}))
            --state.collectives.at(members);
        depart(rank);
    }
}

void Roster::report_departures() {
    if (all_ended()) retract_abandoned_collectives();
    for (const Departure& departure : std::exchange(departures_, {}))
        handlers_.report(departure);
}

Roster::Waiter Roster::waits_in_collective(Rank rank, ProcessSet members, Protocol protocol) {
    const std::uint32_t ordinal = ++states_.at(rank).collectives[members];
    return begin_wait(rank, {std::move(members), ordinal, protocol});
}

Roster::Waiter Roster::waits_for_value(Rank rank, ProcessId owner) {
    return begin_wait(rank, {{{owner.step, RankSet(owner.rank, 1)}}, 0});
}

Roster::Waiter Roster::begin_wait(Rank rank, Wait wait) {
    const auto entry = waits_.insert(waits_.end(), {std::move(wait), rank});
    wait_report_.start(time_to_report);
    return {nullptr, [this, entry](void* /*nothing*/) {
                if (!entry->is_new) wait_report_.start(time_to_report);
                waits_.erase(entry);
            }};
}

void Roster::report_waits() {
    std::map<Wait, Rank> lasting;
    for (Entry& entry : waits_) {
        if (std::exchange(entry.is_new, false))
            wait_report_.start(time_to_report);
        else
            lasting.emplace(entry.wait, entry.rank);
    }
    if (lasting == reported_waits_) return;
    reported_waits_ = lasting;
    handlers_.report(Waiting{std::move(lasting)});
}

RankSet Roster::late() const {
    std::vector<Rank> ranks;
    for (const auto& [rank, state] : states_)
        if (state.connections == 0 && !state.wait_status) ranks.push_back(rank);
    return RankSet(ranks);
}

bool Roster::any_connected() const {
    return std::any_of(states_.begin(), states_.end(),
                       [](const auto& entry) { return entry.second.connections > 0; });
}

} // namespace muster::shim
