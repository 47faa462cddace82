#include "collectives.hpp"

#include <muster/base/error.hpp>

#include <sodium.h>

#include <algorithm>
#include <utility>

namespace muster::shim {
namespace {

Collectives::SeriesId series_of(const Collectives::Name& name) {
    const std::string text = std::string(name.kind) + ' ' + pack(name.members) + name.tag;
    Collectives::SeriesId id{};
    crypto_generichash(id.data(), id.size(), reinterpret_cast<const unsigned char*>(text.data()), text.size(),
                       nullptr, 0);
    return id;
}

} // namespace

Collectives::Ticket Collectives::enter(const Name& name, Call call) {
    const Ticket ticket{series_of(name), call.rank, ++calls_};
    const Key key{epoch_, ticket.series};
    const auto refuse = [&](Outcome outcome) {
        call.done(outcome, 0);
        return ticket;
    };
    if (closed_) return refuse(Outcome::failed);
    const ProcessId caller{self_.step, call.rank};
    if (!contains(name.members, caller) || contains(lost_, caller)) return refuse(Outcome::not_found);

    Series& series = series_at(key);
    if (!series.place) {
        try {
            series.place = place_in_tree(self_, name.members, lost_, map_of_);
        } catch (const Error&) {
            series_.erase(key);
            return refuse(Outcome::not_found);
        }
        series.steps = steps_of(name.members);
        series.has_tag = !name.tag.empty();
    }
    if (const auto counted = series.unclaimed.extract(call.rank)) {
        finish(call, *counted.mapped());
        return ticket;
    }
    series.calls[ticket.rank].emplace(ticket.serial, std::move(call));
    advance(key, series);
    return ticket;
}

void Collectives::withdraw(const Ticket& ticket) {
    const auto series = series_.find({epoch_, ticket.series});
    if (series == series_.end()) return;
    const auto calls = series->second.calls.find(ticket.rank);
    if (calls == series->second.calls.end()) return;
    const auto call = calls->second.extract(ticket.serial);
    if (calls->second.empty()) series->second.calls.erase(calls);
    advance(series->first, series->second);
    if (call) call.mapped().done(Outcome::timed_out, 0);
}

Collectives::Series& Collectives::series_at(const Key& key) {
    Series& series = series_[key];
    if (const auto count = idle_.extract(key)) series.sequence = count.mapped();
    return series;
}

Collectives::Series* Collectives::open_run(const CollectiveId& id) {
    if (id.epoch < epoch_ || closed_) return nullptr;
    Series& series = series_at({id.epoch, id.series});
    return series.sequence == id.sequence ? &series : nullptr;
}

void Collectives::receive(NodeId from, const Gather& message, Payload data) {
    Series* series = open_run(message.id);
    if (series == nullptr) return;
    series->children[from] = std::move(data);
    advance({message.id.epoch, message.id.series}, *series);
}

void Collectives::receive(NodeId from, const Withdraw& message) {
    Series* series = open_run(message.id);
    if (series == nullptr) return;
    series->children.erase(from);
    advance({message.id.epoch, message.id.series}, *series);
}

void Collectives::receive(const Release& message, const Payload& data) {
    if (Series* series = open_run(message.id); series != nullptr && series->place)
        complete({message.id.epoch, message.id.series}, *series, {data, message.context});
}

/// Brings the parent's view of this subtree up to date.
void Collectives::advance(const Key& key, Series& series) {
    if (!series.place) return;
    const TreePlace& place = *series.place;
    const bool all_here =
        series.calls.size() == place.local_members.size() && series.children.size() == place.children.size();
    if (std::exchange(series.has_gathered, all_here) == all_here) return;
    const CollectiveId id{key.second, series.sequence, key.first};
    if (!all_here) return send_(*place.parent, Withdraw{id}, nullptr);

    std::string data;
    for (const auto& [rank, calls] : series.calls)
        if (const Call& call = calls.begin()->second; call.contribute) call.contribute(data);
    std::size_t size = data.size();
    for (const auto& [child, part] : series.children)
        size += view(part).size();
    data.reserve(size);
    for (const auto& [child, part] : series.children)
        data += view(part);
    if (place.parent) return send_(*place.parent, Gather{id}, make_payload(std::move(data)));
    // 15 bits of step, 20 of node and 28 of count.
    const std::uint64_t root = std::uint64_t{number(self_.step)} * max_nodes + number(self_.index);
    complete(key, series,
             {make_payload(std::move(data)), root << 28U | (contexts_++ % ((1U << 28U) - 1) + 1), true});
}

void Collectives::complete(Key key, Series& series, const Result& result) {
    // The children first: this node's ranks may end as soon as they are released.
    for (const NodeId child : series.place->children)
        send_(child, Release{{key.second, series.sequence, key.first}, result.context}, result.data);
    ++series.sequence;
    series.has_gathered = false;
    series.children.clear();

    const auto run = std::make_shared<Completed>(Completed{result});
    std::vector<Call> released;
    for (const Rank rank : series.place->local_members) {
        const auto calls = series.calls.find(rank);
        if (calls == series.calls.end()) {
            series.unclaimed[rank] = run;
            continue;
        }
        released.push_back(std::move(calls->second.extract(calls->second.begin()).mapped()));
        if (calls->second.empty()) series.calls.erase(calls);
    }
    if (series.has_tag && series.calls.empty() && series.unclaimed.empty()) {
        idle_[key] = series.sequence;
        series_.erase(key);
    }
    for (const Call& call : released)
        finish(call, *run);
    // Every member may have its next call waiting already.
    if (const auto still_there = series_.find(key); still_there != series_.end())
        advance(key, still_there->second);
}

void Collectives::finish(const Call& call, Completed& run) {
    if (call.absorb && !std::exchange(run.is_absorbed, true)) call.absorb(run.result);
    call.done(Outcome::ok, run.result.context);
}

void Collectives::start_epoch(std::uint32_t epoch, ProcessSet lost) {
    epoch_ = epoch;
    lost_ = std::move(lost);
    idle_.clear();
    std::vector<Series> broken;
    while (!series_.empty() && series_.begin()->first.first < epoch)
        broken.push_back(std::move(series_.extract(series_.begin()).mapped()));
    for (const Series& series : broken)
        for (const auto& [rank, calls] : series.calls)
            for (const auto& [serial, call] : calls)
                call.done(Outcome::failed, 0);
}

void Collectives::close() {
    closed_ = true;
    start_epoch(epoch_ + 1, lost_);
}

void Collectives::forget(StepNumber step) {
    std::erase_if(series_, [step](const auto& entry) {
        const Series& series = entry.second;
        return series.calls.empty() && series.unclaimed.empty() &&
               std::binary_search(series.steps.begin(), series.steps.end(), step);
    });
}

} // namespace muster::shim
