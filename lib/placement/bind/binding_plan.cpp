#include "binding_plan.hpp"

namespace muster {
namespace {

using Mapping = Policy::Mapping;
using Ranking = Policy::Ranking;

} // namespace

Policy with_cpus_per_task(Policy policy, std::uint32_t cpus_per_task, std::uint32_t cpus_per_core) {
    BindingPolicy& binding = policy.binding;
    if (policy.has_width || policy.mapping == Mapping::rankfile || cpus_per_task == 1) return policy;
    const Level cpu = cpu_level(binding);
    binding.width = binding.hwthreads ? cpus_per_task : (cpus_per_task + cpus_per_core - 1) / cpus_per_core;
    if (binding.width > 1 && binding.map >= cpu && policy.mapping == Mapping::object) {
        policy.mapping = Mapping::slot;
        binding.map = Level::node;
        if (policy.ranking == Ranking::fill) policy.ranking = Ranking::slot;
    }
    if (!policy.bind_chosen && binding.bind != Level::node) binding.bind = cpu;
    policy.bind_by_size = false;
    return policy;
}

BindingPlan finish_binding(std::vector<Policy> policies, std::uint32_t size) {
    BindingPlan plan;
    for (Policy& policy : policies) {
        if (policy.bind_by_size && size <= 2) policy.binding.bind = cpu_level(policy.binding);
        plan.policies.push_back(policy.binding);
    }
    const PolicyTexts names = describe(policies.front());
    plan.map_by = names.map_by;
    plan.rank_by = names.rank_by;
    plan.bind_to = names.bind_to;
    return plan;
}

} // namespace muster
