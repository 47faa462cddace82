#include "connected_steps.hpp"

#include <algorithm>
#include <utility>

namespace muster::coordinator {
namespace {

auto involves(StepNumber step) {
    return [step](const auto& tie) { return tie.first.first == step || tie.first.second == step; };
}

} // namespace

void Ties::disconnect(StepNumber a, StepNumber b) {
    if (const auto tie = connections_.find({a, b}); tie != connections_.end() && --tie->second == 0)
        connections_.erase(tie);
}

void Ties::step_has_ended(StepNumber step) {
    std::erase_if(connections_, involves(step));
}

bool Ties::is_connected(StepNumber step) const {
    return std::any_of(connections_.begin(), connections_.end(), involves(step));
}

std::set<StepNumber> Ties::sharing_fate_with(StepNumber step, std::vector<Tie> families) const {
    std::vector<Tie> ties = std::move(families);
    for (const auto& [pair, count] : connections_)
        ties.push_back(pair);
    std::set group{step};
    for (std::size_t known = 0; std::exchange(known, group.size()) != group.size();)
        for (const auto& [a, b] : ties)
            if (group.contains(a) || group.contains(b)) group.insert({a, b});
    return group;
}

} // namespace muster::coordinator
