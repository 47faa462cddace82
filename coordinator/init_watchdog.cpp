#include "init_watchdog.hpp"

#include <muster/base/error.hpp>
#include <muster/step/hostlist.hpp>

namespace muster::coordinator {
namespace {

constexpr std::chrono::seconds timeout{30};
constexpr std::chrono::milliseconds time_for_answers{300};

} // namespace

InitWatchdog::InitWatchdog(Loop& loop, Step& step, const WaitGraph& wait_graph)
    : step_(step), wait_graph_(wait_graph), timeout_(loop,
                                                     [this] {
                                                         if (!wait_graph_.anybody_waits()) return;
                                                         step_.broadcast(WhoIsLate{});
                                                         answers_.start(time_for_answers);
                                                     }),
      answers_(loop, [this] { announce(); }) {}

void InitWatchdog::is_awaited() {
    if (!announced_) timeout_.start(timeout - time_for_answers);
}

void InitWatchdog::note(const Late& answer) {
    for (const Rank rank : answer.ranks.expand())
        late_.push_back(rank);
}

void InitWatchdog::announce() {
    const StepDescription& description = step_.description();
    for (std::uint32_t node = 0; node < step_.hosts().size(); ++node)
        if (!step_.has_arrived(NodeIndex{node}))
            note({RankSet(description.layout.ranks.ranks_on(NodeIndex{node}))});
    std::erase_if(late_, [&](Rank rank) { return !wait_graph_.is_awaited({description.number, rank}); });
    const RankSet late(std::exchange(late_, {}));
    if (late.empty() || step_.is_ending()) return;

    std::vector<std::string> hosts;
    for (const NodeIndex node : nodes_of(description.layout.ranks, late))
        hosts.push_back(step_.hosts()[number(node)]);
    announced_ = true;
    step_.launcher().console->say(
        formatted("after {} s, the other ranks are still waiting for rank{} {} on node{} {} to initialize",
                  timeout.count(), late.size() == 1 ? "" : "s", late.text(), hosts.size() == 1 ? "" : "s",
                  fold_hostlist(hosts)));
}

} // namespace muster::coordinator
