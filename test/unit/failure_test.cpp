#include "../../coordinator/wait_graph.hpp"
#include "../../shim/tasks/rank_states.hpp"
#include "run_until.hpp"

#include <csignal>

using namespace muster;
using namespace muster::coordinator;
using namespace muster::shim;

namespace {

constexpr StepNumber step{0};
constexpr NodeId node{step, NodeIndex{0}};
constexpr Rank first{4};
constexpr Rank second{5};

ProcessSet whole_step() {
    return {{step, everyone()}};
}

Waiting waiting_in(ProcessSet members, std::uint32_t ordinal) {
    return {{{Wait{std::move(members), ordinal}, Rank{0}}}};
}

constexpr int exit_with(int code) {
    return code << 8;
}

} // namespace

TEST_GROUP(Stalls) {
    Stalls stalls;
};

TEST(Stalls, FindsARankThatNeverInitializedWhicheverNewsComesFirst) {
    const Departure early{RankSet(second, 1), exit_with(3)};
    CHECK_FALSE(stalls.note(step, early));
    const auto stall = stalls.note(node, waiting_in(whole_step(), 1));
    CHECK(stall && stall->absent.rank == second && stall->wait_status == exit_with(3));

    Stalls reversed;
    CHECK_FALSE(reversed.note(node, waiting_in(whole_step(), 1)));
    CHECK(reversed.note(step, early).has_value());
}

TEST(Stalls, CountsTheCollectivesThatARankHasEntered) {
    CHECK_FALSE(stalls.note(step, Departure{RankSet(second, 1), 0, true, {{whole_step(), 2}}}));
    CHECK_FALSE(stalls.note(node, waiting_in(whole_step(), 2)));
    CHECK(stalls.note(node, waiting_in(whole_step(), 3)).has_value());
}

TEST(Stalls, IgnoresWaitsForOthersAndWaitsThatWillBeAnswered) {
    CHECK_FALSE(stalls.note(step, Departure{RankSet(first, 1)}));
    CHECK_FALSE(stalls.note(step, Departure{RankSet(second, 1), 0, true}));
    CHECK_FALSE(stalls.note(node, waiting_in({{step, RankSet(Rank{0}, 4)}}, 1)));
    CHECK_FALSE(stalls.note(node, waiting_in({{StepNumber{1}, everyone()}}, 1)));
    CHECK_FALSE(stalls.note(node, waiting_in({{step, RankSet(second, 1)}}, 0)));
    CHECK(stalls.note(node, waiting_in({{step, RankSet(first, 1)}}, 0)).has_value());
}

TEST(Stalls, ForgetsWaitsThatHaveEnded) {
    stalls.note(node, waiting_in(whole_step(), 1));
    CHECK(stalls.is_awaited({step, first}));
    stalls.note(node, Waiting{});
    CHECK_FALSE(stalls.anybody_waits());
    stalls.note(node, waiting_in(whole_step(), 2));
    stalls.forget_waits(step);
    CHECK_FALSE(stalls.note(step, Departure{RankSet(first, 1)}));
}

TEST_GROUP(Roster) {
    Loop loop;
    std::vector<ToCoordinator> reports;
    bool exited = false;
    Roster roster{loop,
                  "n1",
                  {first, second},
                  {.report = [this](const ToCoordinator& news) { reports.push_back(news); },
                   .changed = [] {},
                   .has_exited = [this](Rank /*rank*/) { return exited; }}};

    template <class Kind>
    std::vector<Kind> reported() {
        std::vector<Kind> found;
        for (const ToCoordinator& news : reports)
            if (const auto* kind = std::get_if<Kind>(&news)) found.push_back(*kind);
        return found;
    }

    void check_failure(int status, const char* cause) {
        run_until(loop, [&] { return !reported<Failure>().empty(); });
        CHECK_EQUAL(1, reported<Failure>().size());
        CHECK_EQUAL(status, reported<Failure>().front().status);
        CHECK_TEXT_EQUAL(cause, reported<Failure>().front().cause);
    }
};

TEST(Roster, ReportsRanksThatEndAlikeTogether) {
    for (const Rank rank : {first, second}) {
        roster.connected(rank);
        roster.finalized(rank);
        roster.ended(rank, 0);
    }
    CHECK(roster.all_ended());
    roster.report_departures();
    CHECK_EQUAL(1, reports.size());
    CHECK_TEXT_EQUAL("4-5", reported<Departure>().at(0).ranks.text());
}

TEST(Roster, BlamesTheRankThatWasLostFirst) {
    roster.connected(first);
    roster.connected(second);
    roster.lost(second);
    roster.aborted(first, 1, "my peer is gone");
    roster.lost(first);
    roster.ended(first, exit_with(1));
    roster.ended(second, SIGSEGV);
    check_failure(139, "rank 5 on node n1 was killed by signal 11 (Segmentation fault)");
}

TEST(Roster, TakesAnExitWithoutFinalizingForAFailure) {
    roster.connected(first);
    roster.ended(first, 0);
    roster.lost(first);
    check_failure(1, "rank 4 on node n1 exited with status 0 without finalizing");
}

TEST(Roster, AcquitsARankWhoseFinalizeIsReadAfterItsExit) {
    roster.ended(second, 0);
    roster.connected(first);
    roster.ended(first, 0);
    CHECK_FALSE(roster.all_ended());
    roster.finalized(first);
    CHECK(roster.all_ended());
    CHECK(reported<Failure>().empty());
}

TEST(Roster, DoesNotWaitForAWrapperThatOutlivesItsProgram) {
    roster.connected(first);
    roster.lost(first);
    check_failure(1, "rank 4 on node n1 ran a program that ended without finalizing");
}

TEST(Roster, WaitsForTheStatusOfATaskThatHasExited) {
    exited = true;
    roster.connected(first);
    roster.lost(first);
    run_until(loop, [&] { return reported<Faltering>().size() > 1; });
    roster.ended(first, exit_with(9));
    check_failure(9, "rank 4 on node n1 exited with status 9 without finalizing");
}

TEST(Roster, NeverTurnsAnAbortCodeIntoZero) {
    roster.aborted(first, 512, "");
    roster.aborted(second, 3, "");
    check_failure(1, "rank 4 on node n1 aborted with code 512");
}

TEST(Roster, ReportsAWaitThatLastsAndThenItsEnd) {
    roster.connected(first);
    CHECK_TEXT_EQUAL("5", roster.late().text());
    roster.waits_in_collective(first, whole_step(), Protocol::pmix).reset();
    Roster::Waiter waiter = roster.waits_in_collective(first, whole_step(), Protocol::pmix);
    run_until(loop, [&] { return reports.size() == 1; });
    CHECK_EQUAL(2, reported<Waiting>().at(0).waits.begin()->first.ordinal);
    waiter.reset();
    run_until(loop, [&] { return reports.size() == 2; });
    CHECK(reported<Waiting>().at(1).waits.empty());
}
