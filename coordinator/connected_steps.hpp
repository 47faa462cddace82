#pragma once

#include <muster/protocol/messages.hpp>

#include <set>

namespace muster::coordinator {

/// Which steps fail together: those that are connected, and a spawned one with its parent.
class ConnectedSteps {
public:
    using StepPair = std::pair<StepNumber, StepNumber>;

    /// Steps stay connected until they have disconnected as often as they have connected.
    void connect(StepNumber a, StepNumber b) { ++connections_[{a, b}]; }
    void disconnect(StepNumber a, StepNumber b);
    void step_has_ended(StepNumber step);

    [[nodiscard]] bool is_connected(StepNumber step) const;
    /// `step`, and all that are connected to it through any number of others. `spawn_trees` pairs each
    /// running child with its parent.
    [[nodiscard]] std::set<StepNumber> failing_with(StepNumber step, std::vector<StepPair> spawn_trees) const;

private:
    std::map<StepPair, std::uint32_t> connections_;
};

} // namespace muster::coordinator
