#include "task_binding.hpp"

#include <muster/base/error.hpp>
#include <muster/base/text.hpp>
#include <muster/hardware/objects.hpp>
#include <muster/placement/binding.hpp>

namespace muster::shim {
namespace {

std::string report(const NodeContext& context, const Topology& topology, const Task& task, bool bound) {
    return formatted("rank {} on {} is {} {} {}", number(task.rank), context.host,
                     bound ? "bound to CPUs" : "not bound, and may use CPUs", task.cpus.text(),
                     mask_picture(topology, task.cpus));
}

std::vector<std::uint32_t> memory_near(const Topology& topology, const CpuSet& cpus) {
    // Not the further NUMA nodes over the same CPUs, such as those of high-bandwidth memory.
    std::vector<std::uint32_t> nodes;
    CpuSet covered;
    for (hwloc_obj_t node : objects_of(topology, HWLOC_OBJ_NUMANODE)) {
        const CpuSet near(node->cpuset);
        if (near.intersects(cpus) && !near.intersects(covered)) nodes.push_back(node->os_index);
        covered |= near;
    }
    return nodes;
}

void show_only_gpus(const std::vector<std::uint32_t>& positions, const Environment& of_step, Task& task) {
    for (const char* name :
         {"CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL", "ZE_AFFINITY_MASK"}) {
        const std::string all = lookup(of_step, name).value_or("");
        const auto gpus = split(all, ',');
        // Some releases have chosen already.
        if (gpus.size() <= positions.size() || gpus.size() <= positions.back()) continue;
        std::vector<std::string> own;
        own.reserve(positions.size());
        for (const std::uint32_t position : positions)
            own.emplace_back(gpus[position]);
        task.setup.set[name] = join(own, ",");
    }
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

    const bool binds = !plan.policies.empty() && !plan.by_slurm;
    const auto masks = binds ? bind_ranks(plan, context.plan.step.layout.applications, context.host,
                                          {topology, granted, devices}, ranks)
                             : std::vector<CpuSet>(tasks.size());
    for (std::size_t local_rank = 0; local_rank < tasks.size(); ++local_rank) {
        Task& task = tasks[local_rank];
        const CpuSet& mask = masks[local_rank];
        if (binds || !is_real) task.cpus = mask.empty() ? granted : mask;
        if (binds && is_real) task.setup.cpus = task.cpus.expand();
        if (binds && is_real && plan.local_memory) task.setup.memory_nodes = memory_near(topology, task.cpus);

        const bool bound = binds ? !mask.empty() : task.cpus != topology.cpus();
        if (plan.display_map)
            task.shown = bound ? RankTable::Cell{task.cpus.text(), mask_picture(topology, task.cpus)}
                               : RankTable::Cell{"", "unbound"};
        if (plan.report_bindings)
            task.setup.notice = report(context, topology, task, bound) +
                                (is_real ? "" : " (not applied: topology= describes another machine)");
    }
    if (tasks.size() == 1 && !plan.gpus_of_lone_task.empty())
        show_only_gpus(plan.gpus_of_lone_task, context.environment, tasks.front());
    // The nodes of a trial are all alike in this, so the first speaks for them.
    if (binds && !is_real && !plan.report_bindings && context.node == NodeIndex{0})
        tasks.front().setup.notice =
            "the bindings are not applied, because topology= in plugstack.conf describes another machine";
}

} // namespace muster::shim
