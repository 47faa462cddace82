#include "gpu_options.hpp"

#include <muster/hardware/objects.hpp>
#include <muster/placement/gpu_choice.hpp>
#include <muster/request/words.hpp>

namespace muster {
namespace {

using Kind = GpuRule::Kind;

bool has_lone_task(const NodeClass& nodes) {
    return nodes.masks.size() == 1;
}

/// The CPUs near each of the job's GPUs. None if Slurm has GPUs that the topology does not show, as with MIG.
std::vector<CpuSet> gpu_places(const NodeClass& nodes) {
    const std::vector<hwloc_obj_t> devices = gpus_of(nodes.hardware->topology);
    std::vector<CpuSet> places;
    for (const std::uint32_t index : nodes.node->gpus) {
        if (index >= devices.size()) return {};
        places.push_back(cpus_near(nodes.hardware->topology, devices[index]));
    }
    return places;
}

/// How many GPUs srun's own line asks for on each node. 0: all of the job's.
std::uint32_t gpus_asked_for(const StepDraft& draft) {
    const StepShape& shape = draft.request.shape;
    return shape.gpus_per_node != 0 ? shape.gpus_per_node : divide_up(shape.gpus, draft.nodes.size());
}

std::vector<std::vector<std::uint32_t>> gpus_of_tasks(const StepDraft& draft, const NodeClass& nodes) {
    return citing([&] { return "node " + nodes.node->name + ": "; },
                  [&] {
                      return choose_gpus(draft.request.shape.gpu_rule, gpu_places(nodes), nodes.masks,
                                         gpus_asked_for(draft));
                  });
}

/// `chosen` are positions in `held`, the job's GPUs by their indexes on the node.
std::string gpu_mask(const std::vector<std::uint32_t>& chosen, const std::vector<std::uint32_t>& held,
                     const SlurmTraits& slurm) {
    std::vector<unsigned> bits;
    auto spare = held.rbegin();
    for (const std::uint32_t position : chosen) {
        bits.push_back(slurm.confines_devices ? position : held[position]);
        // Such a release opens the devices by position, but counts for the task's variables only the bits
        // that are also among `held`. A bit beyond the last position opens nothing, and is counted.
        if (slurm.confines_devices && slurm.mixes_gpu_indexes &&
            !std::binary_search(held.begin(), held.end(), position))
            bits.push_back(*spare++);
    }
    return hexadecimal_mask(bits);
}

std::optional<std::string> gpu_list(const StepDraft& draft, const std::vector<NodeClass>& classes) {
    return common_list(classes, [&](const NodeClass& nodes) {
        std::vector<std::string> entries;
        for (const auto& chosen : gpus_of_tasks(draft, nodes))
            entries.push_back(gpu_mask(chosen, nodes.node->gpus, draft.slurm));
        return entries;
    });
}

/// Whether the tasks use the job's GPUs in order, which is what Slurm does by itself.
bool is_slurms_own_choice(const StepDraft& draft, const NodeClass& nodes) {
    std::uint32_t next = 0;
    for (const auto& chosen : gpus_of_tasks(draft, nodes))
        for (const std::uint32_t position : chosen)
            if (position != next++) return false;
    return draft.request.shape.gpu_rule.kind == Kind::per_task &&
           (next == nodes.node->gpus.size() || has_lone_task(nodes));
}

void set_gpu_binding(StepDraft& draft, const std::string& rule) {
    const auto given = draft.settings.find("gpu-bind");
    const bool verbose = given != draft.settings.end() && given->second.value.starts_with("verbose,");
    draft.clear("tres-bind");
    draft.set("gpu-bind", (verbose ? "verbose," : "") + rule);
}

/// Slurm would pick the step's GPUs without regard to the tasks' CPUs.
void take_all_gpus(StepDraft& draft) {
    const StepShape& shape = draft.request.shape;
    std::size_t total = 0;
    for (const AllocatedNode* node : draft.nodes) {
        total += node->gpus.size();
        const auto is_other = [&](const std::string& type) {
            return !shape.gpu_type.empty() && type != shape.gpu_type;
        };
        if (std::any_of(node->gpu_types.begin(), node->gpu_types.end(), is_other))
            throw Error(
                "{} cannot follow the ranks' CPUs, because the job has GPUs of another type on {}; add "
                "--gpu-bind=per_task:{}",
                shape.gpu_rule.option, node->name, shape.gpus_per_task);
    }
    for (const char* name : {"gpus-per-task", "gpus-per-node", "gpus-per-socket", "cpus-per-gpu"})
        draft.clear(name);
    draft.replace_items("tres-per-task", "gres/gpu");
    draft.replace_items("gres", "gpu");
    draft.set("gpus", std::to_string(total));
    if (shape.megabytes_per_gpu == 0 || shape.gpus_per_task == 0) return;
    draft.clear("mem-per-gpu");
    draft.set("mem", formatted("{}M", shape.megabytes_per_gpu * shape.gpus_per_task * draft.most_ranks()));
}

} // namespace

void spell_out_tasks_per_gpu(StepDraft& draft) {
    const StepShape& shape = draft.request.shape;
    draft.clear("ntasks-per-gpu");
    draft.clear("ntasks-per-tres");
    if (shape.gpu_rule.kind == Kind::per_gpu)
        set_gpu_binding(draft, formatted("single:{}", shape.tasks_per_gpu));
    const auto is_typed = [&](const char* name) {
        return draft.settings.contains(name) && draft.settings.at(name).typed;
    };
    if (!draft.is_part || is_typed("gpus") || is_typed("gpus-per-node") || is_typed("gres")) return;
    draft.clear("gpus");
    draft.set("gpus-per-node", std::to_string(divide_up(draft.most_ranks(), shape.tasks_per_gpu)));
}

bool give_gpus(StepDraft& draft, const std::vector<NodeClass>& classes, bool has_masks) {
    const GpuRule& rule = draft.request.shape.gpu_rule;
    const auto all = [&](auto holds) { return std::all_of(classes.begin(), classes.end(), holds); };
    const auto lone = std::find_if(classes.begin(), classes.end(), has_lone_task);
    if (rule.kind == Kind::closest && has_masks && lone == classes.end() && gpus_asked_for(draft) == 0)
        return false;
    if (!all([](const NodeClass& nodes) { return !gpu_places(nodes).empty(); }))
        return !has_masks && (rule.kind == Kind::per_task || rule.kind == Kind::per_gpu);
    if (all([&](const NodeClass& nodes) { return is_slurms_own_choice(draft, nodes); })) {
        set_gpu_binding(draft, formatted("per_task:{}", rule.count));
        return true;
    }
    const auto list = gpu_list(draft, classes);
    if (!list)
        throw Error(
            "{} cannot follow the ranks' CPUs, because the nodes would need different lists of GPUs and Slurm "
            "takes one; bind the nodes alike, or choose with --gpu-bind=per_task:N or map_gpu:LIST",
            rule.option);
    take_all_gpus(draft);
    if (lone != classes.end())
        draft.step.placement.binding.gpus_of_lone_task = gpus_of_tasks(draft, *lone).front();
    set_gpu_binding(draft, "mask_gpu:" + *list);
    return true;
}

} // namespace muster
