#include "known_steps.hpp"

#include <algorithm>

namespace muster::shim {

const StepDescription& KnownSteps::at(StepNumber number) const {
    return number == own_.number ? own_ : others_.at(number);
}

void KnownSteps::learn(const std::vector<StepNumber>& steps, std::function<void(bool)> then) {
    if (std::all_of(steps.begin(), steps.end(),
                    [&](StepNumber step) { return step == own_.number || others_.contains(step); }))
        return then(true);
    // For all of them, since those that are known now may be forgotten before the answer comes.
    coordinator_.ask(Describe{steps}, [this, then = std::move(then)](const Answer& answer) {
        for (const StepDescription& step : answer.steps)
            if (step.number != own_.number) add(step);
        then(answer.outcome == Outcome::ok);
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
