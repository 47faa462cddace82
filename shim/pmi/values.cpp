#include "values.hpp"

#include <muster/base/error.hpp>

#include <algorithm>

namespace muster::shim::pmi {
namespace {

/// Begins the key of a Fetch that is for this side. No key of PMIx can have it.
constexpr char fetch_mark = '\0';

} // namespace

Values::Values(Node& node, std::vector<Rank> local_ranks)
    : node_(node), local_ranks_(std::move(local_ranks)) {
    shared_.insert(node.context().plan.presets.begin(), node.context().plan.presets.end());
    auto& provide = node.exchange().provide;
    provide = [this, for_pmix = provide](const Fetch& request, const Exchange::Delivered& delivered) {
        if (!request.key.starts_with(fetch_mark)) return for_pmix(request, delivered);
        const auto value = get_shared(request.key.substr(1));
        delivered(value ? Outcome::ok : Outcome::not_found, make_payload(value.value_or("")));
    };
}

void Values::put(Rank rank, const std::string& key, std::string value) {
    unshared_[rank][key] = {std::move(value), ++puts_};
}

std::optional<std::string> Values::get(Rank rank, const std::string& key) const {
    if (const auto own = unshared_.find(rank); own != unshared_.end())
        if (const auto put = own->second.find(key); put != own->second.end()) return put->second.value;
    return get_shared(key);
}

std::optional<std::string> Values::get_shared(const std::string& key) const {
    const auto entry = shared_.find(key);
    return entry == shared_.end() ? std::nullopt : std::optional(entry->second);
}

void Values::fetch(ProcessId holder, const std::string& key, Found found) {
    node_.exchange().fetch(
        holder, fetch_mark + key, 0, [found = std::move(found)](Outcome outcome, const Payload& value) {
            found(outcome == Outcome::ok ? std::optional<std::string>(view(value)) : std::nullopt);
        });
}

void Values::enter_barrier(Rank rank, RankSet members, const std::string& tag, Callback released) {
    const std::uint32_t size = node_.step().layout.ranks.size();
    if (members == RankSet(Rank{0}, size)) members = everyone();
    if (members != everyone() && members.limit() > size)
        throw Error("a barrier has rank {}, and the step has {} ranks", members.limit() - 1, size);
    if (!members.contains(rank)) throw Error("it is not among the ranks of its barrier");

    const auto entry = barriers_.try_emplace({members, tag}).first;
    Barrier& barrier = entry->second;
    if (barrier.entrants.empty())
        barrier.expected = std::count_if(local_ranks_.begin(), local_ranks_.end(),
                                         [&](Rank local) { return members.contains(local); });
    if (barrier.entrants.contains(rank)) throw Error("it is in that barrier already");
    barrier.entrants[rank] = {
        node_.rank_states().waits_in_collective(rank, {{node_.step().number, members}}, Protocol::pmi),
        std::move(released)};
    if (barrier.entrants.size() == barrier.expected)
        exchange(members, tag, std::move(barriers_.extract(entry).mapped().entrants));
}

void Values::exchange(const RankSet& members, const std::string& tag, std::map<Rank, Entrant> entrants) {
    std::string contribution;
    for (const auto& [rank, entrant] : entrants)
        for (const auto& [key, put] : unshared_[rank])
            contribution.append(frame_head(key, put.value.size())).append(put.value);

    // After a barrier of some ranks, the others still lack these puts.
    const std::uint64_t shared_up_to = members == everyone() ? puts_ : 0;
    const auto waiting = std::make_shared<std::map<Rank, Entrant>>(std::move(entrants));
    const auto gathered = [this, waiting, shared_up_to](Outcome /*ok*/, const Collectives::Result& result) {
        FrameReader reader;
        for (std::string_view rest = view(result.data); !rest.empty();)
            if (auto frame = reader.take(rest)) shared_[std::move(frame->message)] = view(frame->payload);
        for (const auto& [rank, entrant] : std::exchange(*waiting, {})) {
            std::erase_if(unshared_[rank],
                          [&](const auto& put) { return put.second.serial <= shared_up_to; });
            entrant.released();
        }
    };
    node_.exchange().gather({"pmi", {{node_.step().number, members}}, tag},
                            make_payload(std::move(contribution)), gathered);
}

} // namespace muster::shim::pmi
