#include "rank_counts.hpp"

#include <muster/base/error.hpp>
#include <muster/base/text.hpp>

#include <algorithm>

namespace muster {
namespace {

/// An empty list of limits sets none.
Counts capped(Counts counts, const Counts& limits) {
    for (std::size_t node = 0; node < limits.size(); ++node)
        counts[node] = std::min(counts[node], limits[node]);
    return counts;
}

/// What ppr, which is a program's own, or --ntasks-per-node, which is the step's, gives each node. Empty
/// without them.
Counts quotas(const Policy& policy, const StepShape& shape, const Capacity& capacity) {
    const std::uint32_t each =
        policy.mapping == Policy::Mapping::ppr ? policy.binding.per_object : shape.ranks_per_node.value_or(0);
    Counts quota(each == 0 ? 0 : capacity.slots.size(), each);
    if (policy.mapping == Policy::Mapping::ppr)
        for (std::size_t node = 0; node < capacity.objects.size(); ++node)
            quota[node] =
                std::min<std::uint64_t>(std::uint64_t{each} * capacity.objects[node], max_ranks + 1);
    for (std::size_t node = 0; shape.ranks_per_node && node < quota.size(); ++node)
        quota[node] -= std::min(quota[node], capacity.earlier[node]);
    return quota;
}

std::string quota_option(const Policy& policy, const StepShape& shape) {
    return policy.mapping == Policy::Mapping::ppr
               ? "--map-by=" + policy.texts.map_by
               : formatted("--ntasks-per-node={}", shape.ranks_per_node.value_or(0));
}

/// One rank for each slot, but no more than can be bound where the slots were not a number from the user.
std::uint64_t natural_count(const Policy& policy, const Capacity& capacity) {
    std::uint64_t count = 0;
    for (std::size_t node = 0; node < capacity.slots.size(); ++node) {
        const bool yields = !capacity.bindable.empty() && (capacity.implicit[node] != 0 || policy.has_width);
        count += yields ? std::min(capacity.slots[node], capacity.bindable[node]) : capacity.slots[node];
    }
    // With no room at all, binding one rank says why.
    return std::max<std::uint64_t>(count, 1);
}

} // namespace

void check_rank_count(std::uint64_t count) {
    if (count > max_ranks) throw Error("{} ranks are past the limit of {}", count, max_ranks);
}

Counts count_ranks(const Program& program, const StepShape& shape, const Capacity& capacity) {
    const Policy& policy = program.policy;
    const Counts quota = quotas(policy, shape, capacity);
    const std::uint64_t wanted = program.count   ? *program.count
                                 : quota.empty() ? natural_count(policy, capacity)
                                                 : total_of(quota);
    check_rank_count(wanted);
    const auto count = static_cast<std::uint32_t>(wanted);
    if (!quota.empty() && total_of(quota) == 0)
        throw Error("{} leaves no room beside the earlier programs", quota_option(policy, shape));
    if (!quota.empty() && count > total_of(quota))
        throw Error("-n {} and {} contradict each other: that gives {} on {}", count,
                    quota_option(policy, shape), count_of(total_of(quota), "rank"),
                    count_of(quota.size(), "node"));

    const bool filters = !capacity.ceiling.empty() && count > total_of(capped(capacity.slots, quota));
    const Counts slots = capped(filters ? capacity.ceiling : capacity.slots, quota);
    const Counts even(slots.size(), 1);
    const bool by_node =
        policy.mapping == Policy::Mapping::node || capacity.spread || (filters && quota.empty());
    const Counts turns = policy.span && !capacity.objects.empty() ? capacity.objects
                         : by_node                                ? even
                                                                  : Counts{};

    Counts counts(slots.size());
    // -N promises a rank to each of its nodes.
    if (shape.min_nodes != 0 && program.origin.empty() && !by_node)
        distribute(counts, capped(capped(even, slots), capacity.bindable), count);
    // A node whose CPUs have run out passes ranks on, and gets them back only if all have.
    distribute(counts, capped(slots, capacity.bindable), count, turns);
    distribute(counts, slots, count, turns);
    if (policy.oversubscribe) distribute(counts, capped(capacity.most, quota), count, even);
    if (const std::uint64_t placed = total_of(counts); placed < count) {
        const std::string asker =
            program.count || quota.empty()
                ? count_of(count, "rank")
                : formatted("the {} of {}", count_of(count, "rank"), quota_option(policy, shape));
        throw Error("too few slots for {}: {} has room for {} on {}; {}", asker, capacity.hosts, placed,
                    count_of(counts.size(), "node"),
                    policy.oversubscribe ? "max_slots holds even when oversubscribing"
                                         : "start fewer, or add --overcommit or --map-by=:OVERSUBSCRIBE");
    }
    return counts;
}

} // namespace muster
