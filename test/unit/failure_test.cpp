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

TEST_GROUP(WaitGraph) {
    WaitGraph wait_graph;
};

TEST(WaitGraph, FindsARankThatNeverInitializedWhicheverNewsComesFirst) {
    const RankExit early{RankSet(second, 1), exit_with(3)};
    CHECK_FALSE(wait_graph.note(step, early));
    const auto stall = wait_graph.note(node, waiting_in(whole_step(), 1));
    CHECK(stall && stall->absent.rank == second && stall->wait_status == exit_with(3));

    WaitGraph reversed;
    CHECK_FALSE(reversed.note(node, waiting_in(whole_step(), 1)));
    CHECK(reversed.note(step, early).has_value());
}

TEST(WaitGraph, CountsTheCollectivesThatARankHasEntered) {
    CHECK_FALSE(wait_graph.note(step, RankExit{RankSet(second, 1), 0, true, {{whole_step(), 2}}}));
    CHECK_FALSE(wait_graph.note(node, waiting_in(whole_step(), 2)));
    CHECK(wait_graph.note(node, waiting_in(whole_step(), 3)).has_value());
}

TEST(WaitGraph, IgnoresWaitsForOthersAndWaitsThatWillBeAnswered) {
    CHECK_FALSE(wait_graph.note(step, RankExit{RankSet(first, 1)}));
    CHECK_FALSE(wait_graph.note(step, RankExit{RankSet(second, 1), 0, true}));
    CHECK_FALSE(wait_graph.note(node, waiting_in({{step, RankSet(Rank{0}, 4)}}, 1)));
    CHECK_FALSE(wait_graph.note(node, waiting_in({{StepNumber{1}, everyone()}}, 1)));
    CHECK_FALSE(wait_graph.note(node, waiting_in({{step, RankSet(second, 1)}}, 0)));
    CHECK(wait_graph.note(node, waiting_in({{step, RankSet(first, 1)}}, 0)).has_value());
}

TEST(WaitGraph, ForgetsWaitsThatHaveEnded) {
    wait_graph.note(node, waiting_in(whole_step(), 1));
    CHECK(wait_graph.is_awaited({step, first}));
    wait_graph.note(node, Waiting{});
    CHECK_FALSE(wait_graph.anybody_waits());
    wait_graph.note(node, waiting_in(whole_step(), 2));
    wait_graph.forget_waits(step);
    CHECK_FALSE(wait_graph.note(step, RankExit{RankSet(first, 1)}));
}

TEST_GROUP(RankStates) {
    Loop loop;
    std::vector<ToCoordinator> reports;
    bool exited = false;
    RankStates rank_states{loop,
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

TEST(RankStates, ReportsRanksThatEndAlikeTogether) {
    for (const Rank rank : {first, second}) {
        rank_states.connected(rank);
        rank_states.finalized(rank);
        rank_states.ended(rank, 0);
    }
    CHECK(rank_states.all_ended());
    rank_states.report_exits();
    CHECK_EQUAL(1, reports.size());
    CHECK_TEXT_EQUAL("4-5", reported<RankExit>().at(0).ranks.text());
}

TEST(RankStates, BlamesTheRankThatWasLostFirst) {
    rank_states.connected(first);
    rank_states.connected(second);
    rank_states.lost(second);
    rank_states.aborted(first, 1, "my peer is gone");
    rank_states.lost(first);
    rank_states.ended(first, exit_with(1));
    rank_states.ended(second, SIGSEGV);
    check_failure(139, "rank 5 on node n1 was killed by signal 11 (Segmentation fault)");
}

TEST(RankStates, TakesAnExitWithoutFinalizingForAFailure) {
    rank_states.connected(first);
    rank_states.ended(first, 0);
    rank_states.lost(first);
    check_failure(1, "rank 4 on node n1 exited with status 0 without finalizing");
}

TEST(RankStates, DoesNotFailARankWhoseFinalizeIsReadAfterItsExit) {
    rank_states.ended(second, 0);
    rank_states.connected(first);
    rank_states.ended(first, 0);
    CHECK_FALSE(rank_states.all_ended());
    rank_states.finalized(first);
    CHECK(rank_states.all_ended());
    CHECK(reported<Failure>().empty());
}

TEST(RankStates, DoesNotWaitForAWrapperThatOutlivesItsProgram) {
    rank_states.connected(first);
    rank_states.lost(first);
    check_failure(1, "rank 4 on node n1 ran a program that ended without finalizing");
}

TEST(RankStates, WaitsForTheStatusOfATaskThatHasExited) {
    exited = true;
    rank_states.connected(first);
    rank_states.lost(first);
    run_until(loop, [&] { return reported<RankDisconnected>().size() > 1; });
    rank_states.ended(first, exit_with(9));
    check_failure(9, "rank 4 on node n1 exited with status 9 without finalizing");
}

TEST(RankStates, NeverTurnsAnAbortCodeIntoZero) {
    rank_states.aborted(first, 512, "");
    rank_states.aborted(second, 3, "");
    check_failure(1, "rank 4 on node n1 aborted with code 512");
}

TEST(RankStates, ReportsAWaitThatLastsAndThenItsEnd) {
    rank_states.connected(first);
    CHECK_TEXT_EQUAL("5", rank_states.late().text());
    rank_states.waits_in_collective(first, whole_step(), Protocol::pmix).reset();
    RankStates::Waiter waiter = rank_states.waits_in_collective(first, whole_step(), Protocol::pmix);
    run_until(loop, [&] { return reports.size() == 1; });
    CHECK_EQUAL(2, reported<Waiting>().at(0).waits.begin()->first.ordinal);
    waiter.reset();
    run_until(loop, [&] { return reports.size() == 2; });
    CHECK(reported<Waiting>().at(1).waits.empty());
}
