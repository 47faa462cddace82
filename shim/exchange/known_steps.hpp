#pragma once

#include "coordinator_link.hpp"

namespace muster::shim {

/// What this node knows of its universe's steps. It asks the coordinator once, and forgets a step when it
/// ends.
class KnownSteps {
public:
    using Running = std::function<void(const std::vector<StepDescription>&)>;

    /// `own` must outlive this.
    KnownSteps(const StepDescription& own, CoordinatorLink& coordinator)
        : own_(own), coordinator_(coordinator) {}

    /// Calls `then` when at() has all of `steps`, or with false if the universe has no such step.
    void learn(const std::vector<StepNumber>& steps, std::function<void(bool known)> then);
    void add(const StepDescription& step) { others_.try_emplace(step.number, step); }
    /// The reference is good until the loop's next turn.
    [[nodiscard]] const StepDescription& at(StepNumber number) const;

    void list_running(Running then);
    void note(const UniverseChanged& news);

private:
    const StepDescription& own_;
    CoordinatorLink& coordinator_;
    std::map<StepNumber, StepDescription> others_;
    std::optional<std::vector<StepDescription>> running_;
    std::vector<Running> listers_; ///< Those who wait for running_.
};

} // namespace muster::shim
