#pragma once

#include "step.hpp"
#include "wait_graph.hpp"

namespace muster::coordinator {

/// Says once which of a step's ranks have kept the others waiting for half a minute without initializing.
class InitWatchdog {
public:
    InitWatchdog(Loop& loop, Step& step, const WaitGraph& wait_graph);

    /// Call whenever somebody begins to wait for the step's ranks.
    void is_awaited();
    void note(const Late& answer);

private:
    void announce();

    Step& step_;
    const WaitGraph& wait_graph_;
    std::vector<Rank> late_;
    bool announced_ = false;
    Timer timeout_;
    Timer answers_;
};

} // namespace muster::coordinator
