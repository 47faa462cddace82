#include "groups.hpp"

#include "pmix/naming.hpp"
#include "pmix/relay/entries.hpp"
#include "records.hpp"

namespace muster::shim::pmix {

void Groups::constructed(const std::string& name, const ProcessSet& members, std::uint64_t context,
                         const Payload& records) {
    members_[name] = members;
    for (std::string_view rest = view(records); !rest.empty();)
        if (const Record record = take_record(rest); record.kind == Record::Kind::group_values)
            shown_[record.owner.step][{context, record.owner.rank}] = record.entries;
}

const ProcessSet* Groups::members_of(std::string_view name) const {
    const auto group = members_.find(name);
    return group == members_.end() ? nullptr : &group->second;
}

std::optional<std::string> Groups::shown_by(ProcessId member, std::uint64_t context) const {
    const auto step = shown_.find(member.step);
    if (step == shown_.end()) return std::nullopt;
    const auto shown = step->second.find({context, member.rank});
    if (shown == step->second.end()) return std::nullopt;
    std::string entries;
    for (const Entry& entry : read_entries(shown->second))
        entries += in_context(entry, context);
    return entries;
}

std::optional<ProcessId> Groups::resolve(const Proc& proc) const {
    if (const auto step = step_of(plan_, proc.nspace)) return ProcessId{*step, Rank{proc.rank}};
    const ProcessSet* members = members_of(proc.nspace);
    if (members == nullptr) return std::nullopt;
    // A rank in a group is a position among its members.
    std::uint32_t position = proc.rank;
    for (const auto& [step, ranks] : *members)
        for (const RankSet::Range& range : ranks.ranges()) {
            if (position < range.count) return ProcessId{step, Rank{range.first + position}};
            position -= range.count;
        }
    return std::nullopt;
}

std::optional<ProcessSet> Groups::resolve(std::span<const Proc> procs) const {
    SetBuilder set;
    for (const Proc& proc : procs) {
        const ProcessSet* group = proc.rank == PMIX_RANK_WILDCARD ? members_of(proc.nspace) : nullptr;
        if (group != nullptr)
            set.add(*group);
        else if (!set.add(resolve(proc)))
            return std::nullopt;
    }
    return set.take();
}

} // namespace muster::shim::pmix
