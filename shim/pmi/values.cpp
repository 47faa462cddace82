#include "values.hpp"

#include <muster/base/error.hpp>

namespace muster::shim::pmi {
namespace {

/// Begins the key of a Fetch that is for this side. No key of PMIx can have it.
constexpr char fetch_mark = '\0';

} // namespace

Values::Values(Node& node) : node_(node) {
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
    node_.exchange().fetch(holder.step, {.rank = holder.rank, .key = fetch_mark + key},
                           [found = std::move(found)](Outcome outcome, const Payload& value) {
                               found(outcome == Outcome::ok ? std::optional<std::string>(view(value))
                                                            : std::nullopt);
                           });
}

void Values::enter_barrier(Rank rank, RankSet members, const std::string& tag, Released released) {
    const std::uint32_t size = node_.step().layout.ranks.size();
    if (members == RankSet(Rank{0}, size)) members = everyone();
    if (members != everyone() && members.limit() > size)
        throw Error("a barrier has rank {}, and the step has {} ranks", members.limit() - 1, size);
    if (!members.contains(rank)) throw Error("it is not among the ranks of its barrier");

    // After a barrier of some ranks, the others still lack these puts.
    const std::uint64_t shared_up_to = members == everyone() ? puts_ : 0;
    const auto contribute = [this, rank](std::string& data) {
        for (const auto& [key, put] : unshared_[rank])
            data.append(frame_head(key, put.value.size())).append(put.value);
    };
    const auto absorb = [this](const Collectives::Result& result) {
        FrameReader reader;
        for (std::string_view rest = view(result.data); !rest.empty();)
            if (auto frame = reader.take(rest)) shared_[std::move(frame->message)] = view(frame->payload);
    };
    const auto done = [this, rank, shared_up_to, released = std::move(released)](Outcome outcome,
                                                                                 std::uint64_t /*context*/) {
        std::erase_if(unshared_[rank], [&](const auto& put) { return put.second.serial <= shared_up_to; });
        released(outcome == Outcome::ok);
    };
    node_.exchange().enter({"pmi", {{node_.step().number, std::move(members)}}, tag}, Protocol::pmi, 0,
                           {rank, contribute, absorb, done});
}

} // namespace muster::shim::pmi
