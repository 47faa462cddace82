#include "task_binding.hpp"

#include <muster/base/error.hpp>
#include <muster/placement/binding.hpp>

namespace muster::shim {
namespace {

std::string report(const NodeContext& context, const Topology& topology, const Task& task, bool bound) {
    return formatted("rank {} on {} is {} {} {}", number(task.rank), context.host,
                     bound ? "bound to CPUs" : "not bound, and may use CPUs", task.cpus.text(),
                     mask_picture(topology, task.cpus));
}

} // namespace

void bind_tasks(const NodeContext& context, const Topology& topology,
                const std::vector<FabricDevice>& devices, std::vector<Task>& tasks) {
    const BindingPlan& plan = context.plan.binding;
    if (plan.policies.empty() && !plan.report_bindings) return;
    // Another machine's topology has CPUs that are not here, so bindings on it are only computed and
    // reported.
    const bool is_real = context.site.topology.empty() || topology.is_this_machine();
    CpuSet granted = is_real ? CpuSet() : topology.cpus();
    std::vector<Rank> ranks;
    for (const Task& task : tasks) {
        if (is_real) granted |= task.cpus;
        ranks.push_back(task.rank);
    }
    if (granted.empty()) return; // Every task has died.

    const auto masks = bind_ranks(plan, context.plan.step.layout.applications, context.host,
                                  {topology, granted, devices}, ranks);
    for (std::size_t local_rank = 0; local_rank < tasks.size(); ++local_rank) {
        Task& task = tasks[local_rank];
        const CpuSet& mask = masks[local_rank];
        if (!plan.policies.empty() || !is_real) task.cpus = mask.empty() ? granted : mask;
        if (!plan.policies.empty() && is_real) task.setup.cpus = task.cpus.expand();
        if (!plan.report_bindings) continue;
        const bool bound = plan.policies.empty() ? task.cpus != topology.cpus() : !mask.empty();
        task.setup.notice = report(context, topology, task, bound);
        if (!is_real) task.setup.notice += " (not applied: topology= describes another machine)";
    }
}

} // namespace muster::shim
