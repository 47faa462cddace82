#include "connected_steps.hpp"

#include <algorithm>
#include <utility>

namespace muster::coordinator {
namespace {

auto involves(StepNumber step) {
    return [step](const auto& entry) { return entry.first.first == step || entry.first.second == step; };
}

} // namespace

void ConnectedSteps::disconnect(StepNumber a, StepNumber b) {
    if (const auto entry = connections_.find({a, b}); entry != connections_.end() && --entry->second == 0)
        connections_.erase(entry);
}

void ConnectedSteps::step_has_ended(StepNumber step) {
    std::erase_if(connections_, involves(step));
}

bool ConnectedSteps::is_connected(StepNumber step) const {
    return std::any_of(connections_.begin(), connections_.end(), involves(step));
}

std::set<StepNumber> ConnectedSteps::failing_with(StepNumber step, std::vector<StepPair> spawn_trees) const {
    std::vector<StepPair> pairs = std::move(spawn_trees);
    for (const auto& [pair, count] : connections_)
        pairs.push_back(pair);
    std::set group{step};
    for (std::size_t known = 0; std::exchange(known, group.size()) != group.size();)
        for (const auto& [a, b] : pairs)
            if (group.contains(a) || group.contains(b)) group.insert({a, b});
    return group;
}

} // namespace muster::coordinator
