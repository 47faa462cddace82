#include "step_draft.hpp"

#include <muster/base/format.hpp>
#include <muster/request/cpu_list.hpp>

namespace muster {
namespace {

std::uint32_t round_up(std::uint32_t count, std::uint32_t unit) {
    return divide_up(count, unit) * unit;
}

bool fits(const StepDraft& draft, std::uint32_t cpus_per_task) {
    for (std::size_t node = 0; node < draft.nodes.size(); ++node)
        if (std::uint64_t{draft.counts[node]} * cpus_per_task > draft.nodes[node]->cpus) return false;
    return true;
}

/// Slurm counts threads, and would give two ranks one core.
std::uint32_t cpus_for_binding(const StepDraft& draft) {
    std::uint32_t cpus = draft.request.shape.cpus_per_task_inherited ? 1 : draft.cpus_per_task;
    for (const AllocatedNode* node : draft.nodes)
        for (const BindingPolicy& policy : draft.step.placement.binding.policies) {
            const std::uint32_t per_core = node->cpus_per_core();
            const std::uint32_t threads =
                spreads_over_objects(policy) ? round_up(policy.width, per_core) : policy.width;
            cpus = std::max(cpus, policy.hwthreads ? threads : policy.width * per_core);
        }
    return cpus;
}

/// Whether the cores that Slurm picks in an idle job are those of the plan. It can pack them, or go round the
/// packages.
bool slurm_picks_the_planned_cores(const StepDraft& draft) {
    const std::vector<BindingPolicy>& policies = draft.step.placement.binding.policies;
    const BindingPolicy& policy = policies.front();
    if (policies.size() > 1 || !policy.cpu_set.empty() || !policy.device.empty() || !policy.cpu_lists.empty())
        return false;
    if (policy.bind == Level::node) return true;
    if (policy.bind < Level::core || !is_uniform(draft.counts) || !fits(draft, cpus_for_binding(draft)))
        return false;
    const std::uint32_t ranks = draft.counts.front();
    const std::uint32_t package = draft.nodes.front()->cores_per_package *
                                  (policy.hwthreads ? draft.nodes.front()->cpus_per_core() : 1);
    if (ranks == 1) return policy.width == 1;
    if (spreads_over_objects(policy))
        return policy.map == Level::package && policy.per_object == 0 && policy.width == 1;
    return package % policy.width == 0 || ranks * policy.width <= package;
}

/// A rank file and --cpu-set count among the step's CPUs, of which a part of the job may have too few.
bool names_cpus_beyond_part(const StepDraft& draft) {
    if (!draft.binds()) return false;
    const std::uint32_t threads =
        *std::min_element(draft.counts.begin(), draft.counts.end()) * cpus_for_binding(draft);
    for (const BindingPolicy& policy : draft.step.placement.binding.policies) {
        const std::uint32_t held =
            policy.hwthreads ? threads : threads / draft.nodes.front()->cpus_per_core();
        const auto is_beyond = [&](const std::vector<IndexRange>& ranges) {
            return std::any_of(ranges.begin(), ranges.end(),
                               [&](IndexRange range) { return range.last >= held; });
        };
        if (!policy.cpu_set.empty() && is_beyond(parse_index_ranges(policy.cpu_set))) return true;
        for (const std::string& list : policy.cpu_lists)
            for (const CpuGroup& group : list.empty() ? std::vector<CpuGroup>{} : parse_cpu_list(list))
                if (group.package || is_beyond(group.cpus)) return true;
    }
    return false;
}

bool options_need_masks(const StepDraft& draft) {
    return draft.most_ranks() > 1 && draft.request.shape.needs_masks();
}

void ask_for_cores(StepDraft& draft) {
    std::vector<BindingPolicy>& policies = draft.step.placement.binding.policies;
    for (BindingPolicy& policy : policies)
        policy.may_straddle = true;
    draft.packs_cores = !spreads_over_objects(policies.front()) || draft.most_ranks() == 1;
    const std::uint32_t cpus = cpus_for_binding(draft);
    if (cpus == draft.cpus_per_task || !fits(draft, cpus)) return;

    // Programs take the number of their threads from this.
    if (!draft.request.shape.cpus_per_task_inherited) {
        std::vector<ProgramSetup>& setups = draft.step.placement.setups;
        setups.resize(std::max<std::size_t>(setups.size(), 1));
        for (ProgramSetup& setup : setups)
            setup.environment.emplace("SLURM_CPUS_PER_TASK", std::to_string(draft.cpus_per_task));
    }
    draft.cpus_per_task = cpus;
    draft.replace_items("tres-per-task", "cpu", formatted("cpu={}", cpus));
    draft.set("cpus-per-task", std::to_string(cpus));
}

/// A step that has all CPUs would have all their memory.
void keep_memory_limit(StepDraft& draft) {
    const std::uint64_t per_cpu = draft.request.shape.megabytes_per_cpu;
    const std::uint32_t cpus =
        round_up(draft.most_ranks() * std::max(draft.cpus_per_task, cpus_for_binding(draft)),
                 draft.nodes.front()->cpus_per_core());
    const auto has_them = [&](const AllocatedNode* node) { return node->cpus >= cpus; };
    if (per_cpu == 0 || !std::all_of(draft.nodes.begin(), draft.nodes.end(), has_them)) return;
    draft.clear("mem-per-cpu");
    draft.set("mem", formatted("{}M", per_cpu * cpus));
}

} // namespace

void choose_cpus(StepDraft& draft, bool must_be_whole) {
    const StepShape& shape = draft.request.shape;
    draft.cpus_per_task = shape.slurm_has_cpus_per_task ? shape.cpus_per_task : 1;
    const bool overfull = !fits(draft, draft.cpus_per_task);
    // -c implies --exact, unless the step may overcommit.
    const bool implied = shape.slurm_has_cpus_per_task && !shape.overcommit;
    if (!draft.allocation.granted)
        draft.is_part = true;
    else if (shape.exact)
        draft.is_part = !must_be_whole && !names_cpus_beyond_part(draft);
    else if (implied && !overfull && !must_be_whole)
        draft.is_part =
            !draft.binds() || (slurm_picks_the_planned_cores(draft) && !options_need_masks(draft));

    if (overfull || (implied && !draft.is_part)) draft.set("overcommit");
    if (draft.is_part) {
        if (draft.binds()) ask_for_cores(draft);
        return;
    }
    draft.clear("exact");
    if (implied) keep_memory_limit(draft);
}

} // namespace muster
