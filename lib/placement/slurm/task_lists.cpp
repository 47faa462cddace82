#include "gpu_options.hpp"

#include <muster/base/error.hpp>

namespace muster {
namespace {

using Kind = GpuRule::Kind;

std::optional<std::string> mask_list(const StepDraft& draft, const std::vector<NodeClass>& classes) {
    if (!draft.slurm.binds_tasks) return std::nullopt;
    // One entry outside a node's CPUs fails the launch, even if that node has no task for it.
    CpuSet everywhere = classes.front().hardware->granted;
    CpuSet used;
    for (const NodeClass& nodes : classes) {
        everywhere &= nodes.hardware->granted;
        for (const CpuSet& mask : nodes.masks)
            used |= mask;
    }
    if (!everywhere.includes(used)) return std::nullopt;
    return common_list(classes, [](const NodeClass& nodes) {
        std::vector<std::string> entries;
        for (const CpuSet& mask : nodes.masks)
            entries.push_back(hexadecimal_mask(mask.expand()));
        return entries;
    });
}

/// Slurm picks the cores, so there are no masks to give it.
void check_part_step(const StepDraft& draft) {
    const StepShape& shape = draft.request.shape;
    // A node's only task has all of the step's CPUs and GPUs there.
    if (draft.most_ranks() == 1) return;
    const Kind kind = shape.gpu_rule.kind;
    const bool by_nearness = kind == Kind::closest || kind == Kind::single;
    if (shape.follows_mask.empty() && !by_nearness && (kind == Kind::none || draft.packs_cores)) return;
    throw Error(
        "{} cannot follow the ranks' CPUs in an --exact step, whose cores Slurm picks later; drop --exact, or "
        "bind with --cpu-bind",
        shape.follows_mask.empty() ? shape.gpu_rule.option : shape.follows_mask);
}

/// The masks, if Slurm must have them.
std::optional<std::string> follow_masks(StepDraft& draft, const HardwareSource& source, bool for_any_nodes) {
    const StepShape& shape = draft.request.shape;
    const bool has_choice = shape.gpu_rule.kind != Kind::none &&
                            std::any_of(draft.nodes.begin(), draft.nodes.end(),
                                        [](const AllocatedNode* node) { return node->gpus.size() > 1; });
    if (!has_choice && shape.follows_mask.empty()) return std::nullopt;
    const std::vector<NodeClass> classes = classes_of(draft, source, for_any_nodes);
    // The shims say that they apply no binding.
    if (!classes.front().hardware->is_real) return std::nullopt;

    auto masks = mask_list(draft, classes);
    const bool gpus_are_given = !has_choice || give_gpus(draft, classes, masks.has_value());
    if (gpus_are_given && shape.follows_mask.empty()) return std::nullopt;
    if (masks) return masks;
    throw Error("{} cannot follow the ranks' CPUs, because {}; drop it, or bind with --cpu-bind",
                shape.follows_mask.empty() ? shape.gpu_rule.option : shape.follows_mask,
                draft.slurm.binds_tasks ? "the nodes would need different lists of masks and Slurm takes one"
                                        : "slurm.conf has no TaskPlugin=task/affinity");
}

} // namespace

void give_task_lists(StepDraft& draft, const HardwareSource& hardware, bool for_any_nodes) {
    // If the job has no GPUs, Slurm says so.
    const bool has_gpus = !draft.allocation.granted || !draft.nodes.front()->gpus.empty();
    if (draft.request.shape.tasks_per_gpu != 0 && has_gpus) spell_out_tasks_per_gpu(draft);
    std::optional<std::string> masks;
    if (draft.binds() && draft.is_part) check_part_step(draft);
    if (draft.binds() && !draft.is_part) masks = follow_masks(draft, hardware, for_any_nodes);
    draft.step.placement.binding.by_slurm = masks.has_value();
    // With "none", each task starts with all of the step's CPUs, for its shim to choose from.
    if (draft.slurm.binds_tasks && (draft.binds() || !draft.request.running.empty()))
        draft.set("cpu-bind", masks ? "mask_cpu:" + *masks : "none");
}

} // namespace muster
