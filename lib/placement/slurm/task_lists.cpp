// Slurm takes one list of masks, and one of GPUs, for all nodes: local task i gets entry i.
#include "bind/binder.hpp"
#include "step_draft.hpp"

#include <muster/base/text.hpp>
#include <muster/hardware/objects.hpp>
#include <muster/placement/gpu_choice.hpp>
#include <muster/request/words.hpp>

#include <set>

namespace muster {
namespace {

using Kind = GpuRule::Kind;
using List = std::vector<std::string>;

/// Nodes that are bound alike, and hold the same GPUs.
struct NodeClass {
    const AllocatedNode* node = nullptr; ///< One of them.
    const Hardware* hardware = nullptr;
    std::vector<CpuSet> masks;
};

std::vector<NodeClass> classes_of(const StepDraft& draft, const HardwareSource& source, bool for_any_nodes) {
    const Placement& placement = draft.step.placement;
    std::vector<std::string> names;
    for (const AllocatedNode* node : draft.nodes)
        names.push_back(node->name);
    for (std::size_t node = 0; for_any_nodes && node < draft.allocation.nodes.size(); ++node)
        names.push_back(draft.allocation.nodes[node].name);
    const std::vector<const Hardware*> hardware = source(names);
    const auto ranks = placement.layout.ranks.ranks_by_node();
    PlanBinder binder(placement.binding, placement.layout.applications);
    std::set<std::pair<const Binder::State*, std::size_t>> seen;
    std::vector<NodeClass> classes;
    for (std::size_t node = 0; node < draft.nodes.size(); ++node) {
        const auto states = binder.bind(draft.nodes[node]->name, *hardware[node], ranks[node]);
        if (!seen.emplace(states.back(), draft.nodes[node]->kind).second) continue;
        NodeClass& own = classes.emplace_back(NodeClass{draft.nodes[node], hardware[node]});
        for (const Binder::State* state : states)
            for (const CpuSet& mask : state->latest.masks)
                own.masks.push_back(mask.empty() ? hardware[node]->granted : mask);
    }
    return classes;
}

bool has_lone_task(const NodeClass& nodes) {
    return nodes.masks.size() == 1;
}

/// The list of which each class's own is the beginning, if there is one.
template <class Entries>
std::optional<std::string> common_list(const std::vector<NodeClass>& classes, Entries entries_of) {
    List longest;
    for (const NodeClass& nodes : classes) {
        List own = entries_of(nodes);
        if (own.size() > longest.size()) own.swap(longest);
        if (!std::equal(own.begin(), own.end(), longest.begin())) return std::nullopt;
    }
    return join(longest, ",");
}

std::string hexadecimal_mask(const std::vector<unsigned>& bits) {
    std::string digits(*std::max_element(bits.begin(), bits.end()) / 4 + 1, '\0');
    for (const unsigned bit : bits)
        digits[digits.size() - 1 - bit / 4] |= static_cast<char>(1 << bit % 4);
    for (char& digit : digits)
        digit = "0123456789abcdef"[static_cast<unsigned char>(digit)];
    return "0x" + digits;
}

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
        List entries;
        for (const CpuSet& mask : nodes.masks)
            entries.push_back(hexadecimal_mask(mask.expand()));
        return entries;
    });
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
    return shape.gpus_per_node != 0 ? shape.gpus_per_node
                                    : (shape.gpus + draft.nodes.size() - 1) / draft.nodes.size();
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
        List entries;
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

/// Slurm would raise the number of tasks to fill the step's GPUs.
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
    draft.set("gpus-per-node",
              std::to_string((draft.most_ranks() + shape.tasks_per_gpu - 1) / shape.tasks_per_gpu));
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

/// Says whether the rule is met. If not, Slurm has to derive the GPUs from the masks.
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
