#include "names.hpp"

#include <algorithm>

namespace muster::coordinator {
namespace {

bool within(Range range, const Names::Place& a, const Names::Place& b) {
    switch (range) {
    case Range::process:
        return a.process == b.process;
    case Range::node:
        return a.host == b.host;
    case Range::step:
        return a.process.step == b.process.step;
    default:
        return true;
    }
}

} // namespace

Outcome Names::publish(const Publish& request, const std::string& host) {
    for (const Name& name : request.names)
        for (auto [other, end] = entries_.equal_range(name.key); other != end; ++other)
            if (other->second.range == request.range &&
                within(request.range, {name.owner, host}, {other->second.name.owner, other->second.host}))
                return Outcome::duplicate;
    for (const Name& name : request.names)
        entries_.emplace(name.key, Entry{name, host, request.range, request.persistence});
    pending_.remove_if([this](const Pending& pending) { return try_answer(pending); });
    return Outcome::ok;
}

void Names::lookup(Lookup request, std::string host, Found found) {
    const auto pending = pending_.emplace(pending_.end());
    std::sort(request.keys.begin(), request.keys.end());
    request.keys.erase(std::unique(request.keys.begin(), request.keys.end()), request.keys.end());
    pending->request = std::move(request);
    pending->host = std::move(host);
    pending->found = std::move(found);
    if (try_answer(*pending)) {
        pending_.erase(pending);
    } else if (pending->request.timeout_seconds > 0) {
        const auto expire = [this, pending] {
            pending->found(Outcome::timed_out, {});
            pending_.erase(pending);
        };
        pending->deadline.emplace(loop_, expire)
            .start(std::chrono::seconds(pending->request.timeout_seconds));
    }
}

bool Names::try_answer(const Pending& pending) {
    const Place asker{pending.request.asker, pending.host};
    std::vector<decltype(entries_)::iterator> matches;
    for (const std::string& key : pending.request.keys) {
        auto nearest = entries_.end();
        for (auto [entry, end] = entries_.equal_range(key); entry != end; ++entry) {
            const Place owner{entry->second.name.owner, entry->second.host};
            if (within(entry->second.range, owner, asker) && within(pending.request.range, owner, asker) &&
                (nearest == entries_.end() || entry->second.range < nearest->second.range))
                nearest = entry;
        }
        if (nearest != entries_.end()) matches.push_back(nearest);
    }
    if (matches.size() < std::min<std::size_t>(pending.request.wait_for, pending.request.keys.size()))
        return false;

    std::vector<Name> names;
    for (const auto& match : matches) {
        names.push_back(match->second.name);
        if (match->second.persistence == Persistence::first_read) entries_.erase(match);
    }
    const Outcome outcome = names.empty() ? Outcome::not_found : Outcome::ok;
    pending.found(outcome, std::move(names));
    return true;
}

Outcome Names::unpublish(const Unpublish& request) {
    const auto& keys = request.keys;
    const std::size_t removed = std::erase_if(entries_, [&](const auto& entry) {
        return entry.second.name.owner == request.owner &&
               (keys.empty() || std::find(keys.begin(), keys.end(), entry.first) != keys.end());
    });
    return removed > 0 || keys.empty() ? Outcome::ok : Outcome::not_found;
}

void Names::ranks_have_ended(StepNumber step, const RankSet& ranks) {
    const auto has_ended = [&](ProcessId process) {
        return process.step == step && ranks.contains(process.rank);
    };
    std::erase_if(entries_, [&](const auto& entry) {
        return entry.second.persistence == Persistence::process && has_ended(entry.second.name.owner);
    });
    pending_.remove_if([&](const Pending& pending) { return has_ended(pending.request.asker); });
}

void Names::step_has_ended(StepNumber step) {
    ranks_have_ended(step, everyone());
    std::erase_if(entries_, [&](const auto& entry) {
        return entry.second.persistence != Persistence::universe && entry.second.name.owner.step == step;
    });
}

} // namespace muster::coordinator
