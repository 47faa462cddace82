// The shims' own collective code on up to 1,000 nodes, with simulated time and links. Each seed gives other
// sizes, subsets, delays, timeouts and departures.
#include "exchange/collectives.hpp"

#include <deque>
#include <random>
#include <set>

#include "../unit/check.hpp"

using namespace muster;
using namespace muster::shim;

namespace {

constexpr StepNumber step{0};

class Simulation {
public:
    struct Totals {
        std::uint64_t successes = 0;
        std::uint64_t timeouts = 0;
        std::uint64_t failures = 0;
    };

    Simulation(std::uint32_t seed, std::uint32_t nodes) : seed_(seed), random_(seed) {
        std::vector<NodeIndex> node_of_rank;
        for (std::uint32_t node = 0; node < nodes; ++node)
            node_of_rank.insert(node_of_rank.end(), 1 + below(3), NodeIndex{node});
        if (below(2) == 0) std::shuffle(node_of_rank.begin(), node_of_rank.end(), random_);
        map_ = RankMap(node_of_rank);
        ranks_.resize(map_.size());
        for (std::uint32_t node = 0; node < nodes; ++node)
            add_node({step, NodeIndex{node}});
        sets_.emplace_back(Rank{0}, map_.size());
        for (std::uint32_t left = below(3); left > 0; --left)
            sets_.push_back(random_subset());
        for (std::uint32_t left = 3 + below(4); left > 0; --left)
            program_.push_back(below(sets_.size()));
    }

    void run(Totals& totals) {
        totals_ = &totals;
        for (std::uint32_t rank = 0; rank < map_.size(); ++rank)
            go_on(Rank{rank});
        for (std::uint32_t left = std::min(below(3), map_.size() - 1); left > 0; --left)
            after(below(3000), [this] { depart(Rank{below(map_.size())}); });
        while (!events_.empty()) {
            const auto event = events_.extract(events_.begin());
            now_ = event.key();
            event.mapped()();
        }
        require(unanswered_ == 0, "every call gets an answer");
        for (const RankState& rank : ranks_)
            require(rank.has_left || rank.position == program_.size(), "every rank finishes");
    }

private:
    struct RankState {
        std::uint32_t epoch = 0;
        std::size_t position = 0;
        std::uint32_t attempts = 0;
        std::uint64_t turn = 0; ///< Makes what was scheduled before a restart void.
        bool has_left = false;
    };
    struct Run {
        std::set<Rank> entered;
        std::uint64_t context = 0;
    };

    std::uint32_t below(std::size_t limit) { return random_() % limit; }
    void after(std::uint64_t delay, std::function<void()> event) {
        events_.emplace(now_ + delay, std::move(event));
    }
    void require(bool holds, std::string_view what) const {
        CHECK_TEXT(holds, formatted("seed {}: not true: {}", seed_, what).c_str());
    }
    Collectives& node_of(Rank rank) { return nodes_[number(map_.node_of(rank))]; }

    RankSet random_subset() {
        std::vector<Rank> members{Rank{below(map_.size())}};
        for (std::uint32_t rank = 0, odds = 2 + below(5); rank < map_.size(); ++rank)
            if (below(odds) == 0) members.push_back(Rank{rank});
        return RankSet(members);
    }

    void add_node(NodeId self) {
        const auto send = [this, self](NodeId to, const ToPeer& message, const Payload& data) {
            // A link keeps its order, and is sometimes very slow.
            std::uint64_t& arrival = arrivals_[{self, to}];
            arrival = std::max(arrival, now_ + (below(20) == 0 ? below(300) : below(10)));
            after(arrival - now_, [=, this] {
                Collectives& node = nodes_[number(to.index)];
                if (const auto* gather = std::get_if<Gather>(&message)) node.receive(self, *gather, data);
                if (const auto* withdrawal = std::get_if<Withdraw>(&message)) node.receive(self, *withdrawal);
                if (const auto* release = std::get_if<Release>(&message)) node.receive(*release, data);
            });
        };
        nodes_.emplace_back(
            self, [this](StepNumber /*step*/) -> const RankMap& { return map_; }, send);
    }

    [[nodiscard]] std::size_t living_members(std::size_t position, std::uint32_t epoch) const {
        const RankSet& members = sets_[program_[position]];
        return members.size() - std::count_if(lost_.begin(), lost_.begin() + epoch,
                                              [&](Rank rank) { return members.contains(rank); });
    }

    void go_on(Rank rank) {
        RankState& state = ranks_[number(rank)];
        while (state.position < program_.size() && !sets_[program_[state.position]].contains(rank))
            ++state.position;
        if (state.position == program_.size()) return;
        after(below(10) == 0 ? below(400) : below(20), [this, rank, &state, turn = state.turn] {
            if (!state.has_left && state.turn == turn) call(rank);
        });
    }

    void call(Rank rank) {
        RankState& state = ranks_[number(rank)];
        Run& run = runs_[{state.epoch, state.position}];
        const std::size_t expected = living_members(state.position, state.epoch);
        run.entered.insert(rank);
        ++unanswered_;
        const auto done = [=, this, &state, &run,
                           answered = std::make_shared<bool>()](Outcome outcome, std::uint64_t context) {
            require(!std::exchange(*answered, true), "a call is answered once");
            --unanswered_;
            if (outcome == Outcome::failed) return static_cast<void>(++totals_->failures);
            if (outcome == Outcome::timed_out) {
                ++totals_->timeouts;
                return go_on(rank);
            }
            require(outcome == Outcome::ok, "a member's call is not refused");
            require(run.entered.size() == expected, "nobody leaves before all living members have entered");
            if (run.context == 0)
                require(contexts_.insert(run.context = context).second, "each run has its own context");
            require(run.context == context, "all members leave the same run");
            ++totals_->successes;
            state.attempts = 0;
            ++state.position;
            go_on(rank);
        };
        const Collectives::Ticket ticket = node_of(rank).enter(
            {"fence", {{step, sets_[program_[state.position]]}}, seed_ % 2 == 0 ? "" : "tag"},
            {rank, [](std::string& data) { data += 'x'; },
             [=, this](const Collectives::Result& result) {
                 require(view(result.data).size() == expected, "the data has each member's part once");
             },
             done});
        if (++state.attempts < 4 && below(3) == 0)
            after(below(200), [this, rank, ticket] { node_of(rank).withdraw(ticket); });
    }

    /// Each node hears of it in its own time, and its ranks then start their program again.
    void depart(Rank rank) {
        if (std::exchange(ranks_[number(rank)].has_left, true)) return;
        lost_.push_back(rank);
        const auto epoch = static_cast<std::uint32_t>(lost_.size());
        for (std::uint32_t node = 0; node < nodes_.size(); ++node) {
            std::uint64_t& arrival = arrivals_[{{}, {StepNumber{1}, NodeIndex{node}}}];
            arrival = std::max(arrival, now_ + below(200));
            after(arrival - now_, [this, node, epoch, lost = RankSet(lost_)] {
                nodes_[node].start_epoch(epoch, {{step, lost}});
                for (const Rank local : map_.ranks_on(NodeIndex{node})) {
                    RankState& state = ranks_[number(local)];
                    state = {.epoch = epoch, .turn = state.turn + 1, .has_left = state.has_left};
                    go_on(local);
                }
            });
        }
    }

    std::uint32_t seed_;
    std::mt19937 random_;
    RankMap map_;
    std::deque<Collectives> nodes_;
    std::vector<RankState> ranks_;
    std::vector<RankSet> sets_;
    std::vector<std::size_t> program_; ///< The sets over which the ranks fence, in order.
    std::vector<Rank> lost_;           ///< One more in each epoch.

    std::uint64_t now_ = 0;
    std::multimap<std::uint64_t, std::function<void()>> events_;
    std::map<std::pair<NodeId, NodeId>, std::uint64_t> arrivals_;

    std::map<std::pair<std::uint32_t, std::size_t>, Run> runs_; ///< By epoch and position.
    std::set<std::uint64_t> contexts_;
    std::int64_t unanswered_ = 0;
    Totals* totals_ = nullptr;
};

void simulate(std::uint32_t seeds, std::uint32_t least_nodes, std::uint32_t most_nodes) {
    Simulation::Totals totals;
    for (std::uint32_t seed = 0; seed < seeds; ++seed)
        Simulation(seed, most_nodes - seed * 37 % (most_nodes - least_nodes + 1)).run(totals);
    CHECK(totals.successes > 0 && totals.timeouts > 0 && totals.failures > 0);
}

} // namespace

TEST_GROUP(CollectivesSimulation){};

TEST(CollectivesSimulation, FewNodes) {
    simulate(200, 1, 12);
}

TEST(CollectivesSimulation, ThreeLevels) {
    simulate(15, 13, 100);
}

TEST(CollectivesSimulation, UpToAThousandNodes) {
    simulate(3, 600, 1000);
}
