#pragma once

#include <muster/protocol/messages.hpp>

#include <set>

namespace muster::coordinator {

/// Which steps share their fate: those that are connected, and a spawned one with its parent.
class Ties {
public:
    using Tie = std::pair<StepNumber, StepNumber>;

    /// Steps stay tied until they have disconnected as often as they have connected.
    void connect(StepNumber a, StepNumber b) { ++connections_[{a, b}]; }
    void disconnect(StepNumber a, StepNumber b);
    void step_has_ended(StepNumber step);

    [[nodiscard]] bool is_connected(StepNumber step) const;
    /// `step`, and all that are tied to it through any number of others. `families` pairs each running child
    /// with its parent.
    [[nodiscard]] std::set<StepNumber> sharing_fate_with(StepNumber step, std::vector<Tie> families) const;

private:
    std::map<Tie, std::uint32_t> connections_;
};

} // namespace muster::coordinator
