#include "known_steps.hpp"

#include <algorithm>

namespace muster::shim {

std::vector<StepNumber> steps_of(const ProcessSet& set) {
    std::vector<StepNumber> steps;
    for (const auto& [step, ranks] : set)
        steps.push_back(step);
    return steps;
}

const StepDescription& KnownSteps::at(StepNumber number) const {
    return number == own_.number ? own_ : others_.at(number);
}

void KnownSteps::learn(const std::vector<StepNumber>& steps, std::function<void(bool)> then) {
    Describe unknown;
    std::copy_if(steps.begin(), steps.end(), std::back_inserter(unknown.steps),
                 [&](StepNumber step) { return step != own_.number && !others_.contains(step); });
    if (unknown.steps.empty()) return then(true);
    coordinator_.ask(unknown, [this, steps, then = std::move(then)](const Answer& answer) {
        if (answer.outcome != Outcome::ok) return then(false);
        for (const StepDescription& step : answer.steps)
            add(step);
        learn(steps, then); // One of the others may have been forgotten meanwhile.
    });
}

void KnownSteps::list_running(Running then) {
    if (running_) return then(*running_);
    listers_.push_back(std::move(then));
    if (listers_.size() > 1) return;
    coordinator_.ask(Describe{}, [this](Answer answer) {
        running_ = std::move(answer.steps);
        for (const Running& lister : std::exchange(listers_, {}))
            lister(*running_);
    });
}

void KnownSteps::note(const UniverseChanged& news) {
    running_.reset();
    if (news.ended) others_.erase(*news.ended);
}

} // namespace muster::shim
