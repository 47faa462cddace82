#include "node_attributes.hpp"

#include <muster/base/text.hpp>

#include <algorithm>

namespace muster::shim::pmi {

NodeAttributes::NodeAttributes(Node& node, std::vector<Rank> local_ranks)
    : node_(node), local_ranks_(std::move(local_ranks)) {
    std::vector<std::string> ranks;
    ranks.reserve(local_ranks_.size());
    for (const Rank rank : local_ranks_)
        ranks.push_back(std::to_string(number(rank)));
    values_["localRanksCount"] = std::to_string(ranks.size());
    if (std::string list = join(ranks, ","); list.size() < max_value) values_["localRanks"] = std::move(list);
}

void NodeAttributes::put(const std::string& key, const std::string& value) {
    values_[key] = value;
    std::erase_if(waiting_, [&](const auto& entry) {
        if (entry.second.key == key) entry.second.reply.give(value);
        return entry.second.key == key;
    });
}

void NodeAttributes::get(const std::string& key, bool wait, const Reply& reply) {
    if (const auto entry = values_.find(key); entry != values_.end()) return reply.give(entry->second);
    if (!wait) return reply.give(std::nullopt);
    waiting_.emplace(reply.rank(), Waiting{key, reply});
    review_waits();
}

void NodeAttributes::review_waits() {
    if (waiting_.empty()) return;
    RankStates& rank_states = node_.rank_states();
    // A task that has ended without initializing stays a candidate, so that the step fails and names it.
    const auto giver = std::find_if(local_ranks_.begin(), local_ranks_.end(), [&](Rank rank) {
        return !waiting_.contains(rank) &&
               !(rank_states.has_ended(rank) && rank_states.has_initialized(rank));
    });
    if (giver == local_ranks_.end()) {
        for (const auto& [rank, waiting] : std::exchange(waiting_, {}))
            waiting.reply.give(std::nullopt);
        return;
    }
    const bool has_changed = std::exchange(awaited_, *giver) != *giver;
    for (auto& [rank, waiting] : waiting_)
        if (has_changed || waiting.waiter.use_count() == 0)
            waiting.waiter = rank_states.waits_for_value(rank, {node_.step().number, *giver});
}

} // namespace muster::shim::pmi
