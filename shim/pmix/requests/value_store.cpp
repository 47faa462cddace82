#include "value_store.hpp"

#include "pmix/relay/entries.hpp"
#include "records.hpp"

#include <utility>

namespace muster::shim::pmix {
namespace {

/// `older` itself if nothing changes.
Payload merged(const Payload& older, std::string_view newer) {
    std::string entries(newer);
    if (older) entries += without_keys(*older, newer);
    return entries == view(older) ? older : make_payload(std::move(entries));
}

} // namespace

ValueStore::ValueStore(StepNumber own, const std::vector<Rank>& local_ranks,
                       std::function<void(Rank)> changed)
    : own_(own), changed_(std::move(changed)) {
    for (const Rank rank : local_ranks)
        local_[rank];
}

void ValueStore::commit(Rank rank, std::string_view for_own_node, std::string_view for_other_nodes) {
    Committed& values = local_.at(rank);
    const Payload near = merged(values.for_own_node, for_own_node);
    const bool are_global = for_own_node == for_other_nodes && values.for_own_node == values.for_other_nodes;
    const Payload far = are_global ? near : merged(values.for_other_nodes, for_other_nodes);
    if (values.version == 0 || far != values.for_other_nodes) ++values.version;
    const std::string overwritten =
        values.was_given ? overwritten_keys(view(values.for_other_nodes), view(far)) : "";
    if (!overwritten.empty()) {
        values.overwritten = overwritten + without_keys(values.overwritten, overwritten);
        values.version_overwritten = values.version;
    }
    values.for_other_nodes = far;
    if (std::exchange(values.for_own_node, near) != near) changed_(rank);
}

const ValueStore::Copy* ValueStore::copy_of(ProcessId owner) const {
    const auto step = remote_.find(owner.step);
    if (step == remote_.end()) return nullptr;
    const auto copy = step->second.find(owner.rank);
    return copy == step->second.end() ? nullptr : &copy->second;
}

std::optional<std::string_view> ValueStore::find(ProcessId owner) const {
    if (const auto local = local_.find(owner.rank); owner.step == own_ && local != local_.end())
        return local->second.version > 0 ? std::optional(view(local->second.for_own_node)) : std::nullopt;
    const Copy* copy = copy_of(owner);
    return copy != nullptr ? std::optional(copy->entries) : std::nullopt;
}

std::optional<std::string_view> ValueStore::for_other_nodes(Rank local) const {
    const Committed& values = local_.at(local);
    return values.version > 0 ? std::optional(view(values.for_other_nodes)) : std::nullopt;
}

std::optional<Rank> ValueStore::owner_of(StepNumber step, std::string_view key) const {
    for (const auto& [rank, values] : local_)
        if (step == own_ && has_key(view(values.for_own_node), key)) return rank;
    if (const auto copies = remote_.find(step); copies != remote_.end())
        for (const auto& [rank, copy] : copies->second)
            if (has_key(copy.entries, key)) return rank;
    return std::nullopt;
}

void ValueStore::give(Rank rank, std::string& records) {
    Committed& values = local_.at(rank);
    if (values.version == 0) return;
    values.was_given = true;
    append_record(records,
                  {Record::Kind::values, {own_, rank}, values.version, view(values.for_other_nodes)});
}

void ValueStore::give_overwritten(Rank rank, bool to_whole_step, std::string& records) const {
    const Committed& values = local_.at(rank);
    if (values.version_overwritten > (to_whole_step ? values.version_told : 0))
        append_record(
            records,
            {Record::Kind::overwritten_keys, {own_, rank}, values.version_overwritten, values.overwritten});
}

void ValueStore::absorb(const Payload& records, bool reached_whole_step) {
    for (std::string_view rest = view(records); !rest.empty();) {
        const Record record = take_record(rest);
        const bool is_own = record.owner.step == own_;
        if (record.kind == Record::Kind::group_values) continue;
        // A neighbour sees a rank's local values, never the remote ones that come back in a fence.
        if (const auto local = local_.find(record.owner.rank); is_own && local != local_.end()) {
            if (reached_whole_step)
                local->second.version_told = std::max(local->second.version_told, record.version);
            continue;
        }
        Copy& copy = remote_[record.owner.step][record.owner.rank];
        const bool has_values = record.kind == Record::Kind::values;
        if (record.version < copy.version + (has_values ? 0 : 1)) continue;
        const Payload kept = has_values ? nullptr : make_payload(without_keys(copy.entries, record.entries));
        const Copy next{has_values ? records : kept, has_values ? record.entries : view(kept),
                        record.version};
        const bool differs = next.entries != copy.entries;
        copy = next;
        if (is_own && differs) changed_(record.owner.rank);
    }
}

void ValueStore::disconnected(StepNumber step) {
    constexpr std::size_t max_disconnected = 16;
    std::erase(disconnected_, step);
    disconnected_.push_back(step);
    if (disconnected_.size() <= max_disconnected) return;
    remote_.erase(disconnected_.front());
    disconnected_.pop_front();
}

std::optional<std::string_view> ValueStore::if_current(const Payload& record) const {
    std::string_view bytes = view(record);
    const Record fetched = take_record(bytes);
    const Copy* copy = copy_of(fetched.owner);
    return copy == nullptr || fetched.version >= copy->version ? std::optional(fetched.entries)
                                                               : std::nullopt;
}

} // namespace muster::shim::pmix
