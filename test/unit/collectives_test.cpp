// What a timeout does to a collective, message by message. test/sim has the random orders.
#include "exchange/collectives.hpp"

#include <deque>

#include "check.hpp"

using namespace muster;
using namespace muster::shim;

TEST_GROUP(Collectives) {
    static constexpr StepNumber step{0};
    /// A rank on each node. Node 9 is a child of node 1, and the others of node 0.
    static constexpr std::uint32_t size = 10;
    RankMap map;
    std::deque<Collectives> nodes;
    std::deque<std::function<void()>> under_way;
    std::string answers;

    void setup() override {
        std::vector<NodeIndex> indexes;
        for (std::uint32_t index = 0; index < size; ++index) {
            const NodeId self{step, indexes.emplace_back(NodeIndex{index})};
            nodes.emplace_back(
                self, [this](StepNumber /*step*/) -> const RankMap& { return map; },
                [this, self](NodeId to, const ToPeer& message, const Payload& data) {
                    under_way.emplace_back([=, &node = nodes.at(number(to.index))] {
                        if (const auto* gather = std::get_if<Gather>(&message))
                            node.receive(self, *gather, data);
                        if (const auto* withdrawal = std::get_if<Withdraw>(&message))
                            node.receive(self, *withdrawal);
                        if (const auto* release = std::get_if<Release>(&message))
                            node.receive(*release, data);
                    });
                });
        }
        map = RankMap(indexes);
    }

    Collectives::Ticket enter(std::uint32_t rank, RankSet members = everyone()) {
        return nodes[rank].enter(
            {"fence", {{step, std::move(members)}}},
            {.rank = Rank{rank}, .done = [=, this](Outcome outcome, std::uint64_t /*context*/) {
                 answers += outcome == Outcome::ok ? formatted("{}", rank)
                                                   : formatted("({}:{})", rank, number(outcome));
             }});
    }
    void enter_all_but_the_last() {
        for (std::uint32_t rank = 0; rank < size - 1; ++rank)
            enter(rank);
    }
    std::string settle() {
        for (; !under_way.empty(); under_way.pop_front())
            under_way.front()();
        return std::exchange(answers, "");
    }
};

TEST(Collectives, WaitForTheNextCallOfARankThatHasTimedOut) {
    for (std::uint32_t rank = 1; rank < size - 1; ++rank)
        enter(rank);
    const Collectives::Ticket leaf = enter(9);
    settle();
    nodes[9].withdraw(leaf);
    CHECK_TEXT_EQUAL("(9:3)", settle());
    enter(0);
    CHECK_TEXT_EQUAL("", settle());
    enter(9);
    CHECK_TEXT_EQUAL("0123456789", settle());
}

TEST(Collectives, CountARankWhoseWithdrawalComesTooLateOnlyOnce) {
    enter_all_but_the_last();
    settle();
    nodes[9].withdraw(enter(9));
    CHECK_TEXT_EQUAL("(9:3)012345678", settle());
    enter(9);
    CHECK_TEXT_EQUAL("9", settle());
    enter_all_but_the_last();
    CHECK_TEXT_EQUAL("", settle());
    enter(9);
    CHECK_TEXT_EQUAL("0123456789", settle());
}

TEST(Collectives, RefuseACallerThatIsNoMemberAndMembersThatDoNotExist) {
    enter(0, {Rank{1}, 2});
    enter(1, {Rank{0}, size + 1});
    CHECK_TEXT_EQUAL("(0:1)(1:1)", settle());
}

TEST(Collectives, FailAllCallsOnceTheyAreClosed) {
    enter(2);
    nodes[2].close();
    enter(2, {Rank{2}, 1});
    CHECK_TEXT_EQUAL("(2:4)(2:4)", settle());
}
