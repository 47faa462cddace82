#include "cpu_assignment.hpp"

#include <muster/base/error.hpp>
#include <muster/base/text.hpp>
#include <muster/request/cpu_list.hpp>
#include <muster/request/policy.hpp>

#include <algorithm>
#include <numeric>

namespace muster {
namespace {

using Indexes = std::vector<std::size_t>;

struct Binding {
    std::size_t object = 0;
    std::uint32_t round = 0; ///< How many ranks the object had before.
    CpuSet mask;
};

/// Takes the first `width` free CPUs of an object, and returns none if it has too few. A rank that could
/// fit in one package never straddles two, unless it may go `anywhere`.
Indexes take_cpus(const NodeCpus& node, const Indexes& object, std::uint32_t width, bool anywhere,
                  CpuSet& used) {
    const auto in_first_package = [&](std::size_t cpu) {
        return node.packages[cpu] == node.packages[object.front()];
    };
    const bool may_straddle =
        anywhere || width == 1 || std::count_if(object.begin(), object.end(), in_first_package) < width;
    Indexes taken;
    for (const std::size_t cpu : object) {
        if (used.intersects(node.cpus[cpu])) continue;
        if (!may_straddle && !taken.empty() && node.packages[cpu] != node.packages[taken.back()])
            taken.clear();
        taken.push_back(cpu);
        if (taken.size() < width) continue;
        for (const std::size_t own : taken)
            used |= node.cpus[own];
        return taken;
    }
    return {};
}

/// Distributes ranks over a node's objects, one call for each.
class CpuAssigner {
public:
    CpuAssigner(const NodeCpus& node, const BindingPolicy& policy, CpuSet& used)
        : node_(node), policy_(policy), used_(used), assigned_(node.objects.size()) {}

    /// Nothing if no object that the rank may go to has the CPUs free.
    std::optional<Binding> assign(bool anywhere) {
        for (std::size_t tried = 0; tried < choices(); ++tried) {
            const std::size_t object = (next_ + tried) % assigned_.size();
            const Indexes cpus = take_cpus(node_, node_.objects[object], policy_.width, anywhere, used_);
            if (!cpus.empty()) return assign_to(object, cpus);
        }
        return std::nullopt;
    }

    /// From all the objects' free CPUs.
    std::optional<Binding> assign_straddling() {
        Indexes all(node_.cpus.size());
        std::iota(all.begin(), all.end(), 0);
        const Indexes cpus = take_cpus(node_, all, policy_.width, true, used_);
        return cpus.empty() ? std::nullopt : std::optional(assign_to(next_, cpus));
    }

    /// Starts again on the CPUs that are taken. A rank wider than its object gets the whole object.
    Binding assign_overloaded() {
        for (std::size_t freed = 0; freed < choices(); ++freed)
            for (const std::size_t cpu : node_.objects[(next_ + freed) % assigned_.size()])
                used_ -= node_.cpus[cpu];
        auto fresh = assign(true);
        return fresh ? std::move(*fresh) : assign_to(next_, node_.objects[next_]);
    }

private:
    [[nodiscard]] std::size_t choices() const { return policy_.per_object == 0 ? assigned_.size() : 1; }

    Binding assign_to(std::size_t object, const Indexes& cpus) {
        Binding binding{object, assigned_[object]++, {}};
        for (const std::size_t cpu : cpus)
            binding.mask |= node_.masks[cpu];
        const bool stays = policy_.per_object != 0 && assigned_[object] % policy_.per_object != 0;
        next_ = stays ? object : (object + 1) % assigned_.size();
        return binding;
    }

    const NodeCpus& node_;
    const BindingPolicy& policy_;
    CpuSet& used_;
    std::vector<std::uint32_t> assigned_;
    std::size_t next_ = 0;
};

Error overload(const NodeCpus& node, const BindingPolicy& policy, std::uint32_t count, std::size_t room) {
    return Error(
        "binding {} to {} each would overload it: {} room for {} in the {} granted{}; start fewer, or add "
        "--bind-to={}:overload-allowed",
        count_of(count, "rank"), count_of(policy.width, cpu_noun(policy)),
        policy.map == Level::node ? "there is" : formatted("by {} there is", level_name(policy.map)), room,
        count_of(node.cpus.size(), cpu_noun(policy)), policy.cpu_set.empty() ? "" : " and in --cpu-set",
        level_name(policy.bind));
}

Bindings in_rank_order(std::vector<Binding> bindings, BindingPolicy::Order order) {
    const auto key = [order](const Binding& binding) {
        return order == BindingPolicy::Order::fill
                   ? std::pair<std::size_t, std::size_t>(binding.object, binding.round)
                   : std::pair<std::size_t, std::size_t>(binding.round, binding.object);
    };
    if (order != BindingPolicy::Order::mapping)
        std::sort(bindings.begin(), bindings.end(),
                  [&](const Binding& left, const Binding& right) { return key(left) < key(right); });
    Bindings result;
    for (Binding& binding : bindings) {
        result.rounds.resize(std::max<std::size_t>(result.rounds.size(), binding.round + 1));
        ++result.rounds[binding.round];
        result.masks.push_back(std::move(binding.mask));
    }
    return result;
}

Indexes listed_cpus(const NodeCpus& node, const BindingPolicy& policy, const std::string& list) {
    Indexes chosen;
    for (const CpuGroup& group : parse_cpu_list(list)) {
        Indexes all;
        for (std::size_t cpu = 0; cpu < node.cpus.size(); ++cpu)
            if (!group.package || node.packages[cpu] == *group.package) all.push_back(cpu);
        if (all.empty())
            throw Error("the rank file's slot={} names package {}, but the step has packages 0-{} there",
                        list, group.package.value_or(0), node.packages.back());
        if (group.cpus.empty()) chosen.insert(chosen.end(), all.begin(), all.end());
        for (const IndexRange range : group.cpus) {
            if (range.last >= all.size())
                throw Error("the rank file's slot={} names {} {}, but the step has only 0-{} {}", list,
                            cpu_noun(policy), range.last, all.size() - 1,
                            group.package ? "in that package" : "there");
            chosen.insert(chosen.end(), all.begin() + range.first, all.begin() + range.last + 1);
        }
    }
    return chosen;
}

} // namespace

Bindings assign_cpus(const NodeCpus& node, const BindingPolicy& policy, std::uint32_t count, CpuSet& used) {
    const bool shares_a_set = policy.bind == Level::node && !policy.cpu_set.empty();
    bool bound = policy.bind != Level::node;
    CpuSet taken = used;
    CpuAssigner assigner(node, policy, taken);
    std::vector<Binding> bindings;
    while (bindings.size() < count) {
        auto binding = assigner.assign(false);
        if (!binding && !policy.required) binding = assigner.assign(true);
        if (!binding && policy.may_straddle) binding = assigner.assign_straddling();
        if (!binding && bound && !policy.overload) {
            if (policy.required) throw overload(node, policy, count, bindings.size());
            bound = false;
        }
        bindings.push_back(binding ? std::move(*binding) : assigner.assign_overloaded());
    }
    if (bound || shares_a_set)
        used = std::move(taken);
    else
        for (Binding& binding : bindings)
            binding.mask = {};
    return in_rank_order(std::move(bindings), policy.order);
}

Bindings assign_listed_cpus(const NodeCpus& node, const BindingPolicy& policy,
                            std::span<const std::uint32_t> lists, CpuSet& used) {
    Bindings result;
    for (const std::uint32_t index : lists) {
        const std::string& list = policy.cpu_lists.at(index);
        CpuSet& mask = result.masks.emplace_back();
        if (list.empty()) continue;
        const Indexes cpus = listed_cpus(node, policy, list);
        // Ranks that are given several CPUs may share them, as long as there is one for each.
        if (take_cpus(node, cpus, 1, true, used).empty() && !policy.overload)
            throw Error(
                "the rank file's slot={} would overload it, because earlier ranks have taken those CPUs; choose "
                "others, or add --bind-to=:overload-allowed",
                list);
        for (const std::size_t cpu : cpus)
            mask |= node.masks[cpu];
    }
    return result;
}

std::uint32_t count_bindable(const NodeCpus& node, const BindingPolicy& policy, CpuSet used) {
    CpuAssigner assigner(node, policy, used);
    std::uint32_t count = 0;
    while (assigner.assign(false))
        ++count;
    return count;
}

} // namespace muster
