#include "step_draft.hpp"

#include <muster/base/text.hpp>
#include <muster/step/hostlist.hpp>

namespace muster {
namespace {

/// Whether any entry of the request's lists is one that `matches`.
template <class Test>
bool any_entry(const Request& request, Test matches) {
    for (const Program& program : request.programs)
        for (const HostSpec* spec : {program.hosts.get(), program.host_file.get()})
            if (spec != nullptr && std::any_of(spec->entries.begin(), spec->entries.end(), matches))
                return true;
    return false;
}

bool is_some_empty_nodes(const HostEntry& entry) {
    return entry.kind == HostEntry::Kind::empty && entry.number != 0;
}

bool asks_for_empty_nodes(const Request& request) {
    return any_entry(request, [](const HostEntry& entry) { return entry.kind == HostEntry::Kind::empty; });
}

/// +e:N names no node if Slurm can make the step wait for an empty one.
bool user_names_nodes(const Request& request) {
    const auto is_local = [](const Program& program) { return program.policy.no_local; };
    return request.rank_file || !request.shape.nodelist.empty() || !request.running.empty() ||
           std::any_of(request.programs.begin(), request.programs.end(), is_local) ||
           any_entry(request, [&](const HostEntry& entry) {
               return !is_some_empty_nodes(entry) || request.shape.overlap;
           });
}

bool nodes_are_alike(const Allocation& allocation) {
    return std::all_of(allocation.nodes.begin(), allocation.nodes.end(),
                       [&](const AllocatedNode& node) { return node.kind == allocation.nodes.front().kind; });
}

/// Whether the plan would be the same on any nodes that Slurm might choose for it, though they differ.
bool any_nodes_will_do(const StepDraft& draft) {
    const StepShape& shape = draft.request.shape;
    const std::uint32_t ranks = draft.most_ranks();
    std::uint32_t cores = 0;
    for (const Program& program : draft.request.programs) {
        const BindingPolicy& binding = program.policy.binding;
        if (program.policy.span || (binding.per_object != 0 && binding.map != Level::node) ||
            !(binding.cpu_set + binding.device).empty())
            return false;
    }
    for (const BindingPolicy& binding : draft.step.placement.binding.policies)
        cores = std::max(cores, binding.bind == Level::node ? 0 : ranks * binding.width);
    // A part of the job is asked for in full. For a whole node, Slurm knows only the number of tasks.
    const auto will_do = [&](const AllocatedNode& node) {
        return node.cpus_per_core() == draft.nodes.front()->cpus_per_core() &&
               (draft.is_part ||
                (!shape.needs_masks() && node.cores >= cores && node.cpus >= ranks * shape.cpus_per_task));
    };
    return is_uniform(draft.counts) &&
           std::all_of(draft.allocation.nodes.begin(), draft.allocation.nodes.end(), will_do);
}

std::vector<const AllocatedNode*> nodes_of(const Layout& layout, const Allocation& allocation) {
    std::vector<const AllocatedNode*> nodes;
    auto next = allocation.nodes.begin();
    // The layout keeps the allocation's order.
    for (const std::string& name : expand_hostlist(layout.nodes)) {
        next = std::find_if(next, allocation.nodes.end(),
                            [&](const AllocatedNode& node) { return node.name == name; });
        nodes.push_back(&*next);
    }
    return nodes;
}

void add_setups(Placement& placement, const Request& request) {
    const auto has_setup = [](const Program& program) {
        return !program.directory.empty() || !program.environment.empty();
    };
    if (std::none_of(request.programs.begin(), request.programs.end(), has_setup)) return;
    for (const Program& program : request.programs)
        placement.setups.push_back({program.directory, program.environment});
}

void lay_out(StepDraft& draft, bool on_any_nodes) {
    const Layout& layout = draft.step.placement.layout;
    Counts slots;
    for (const AllocatedNode* node : draft.nodes)
        slots.push_back(node->cpus / draft.cpus_per_task);
    const bool may_be_block = !draft.slurm.reorders_blocks || on_any_nodes || draft.nodes.size() == 1;
    const auto regular = regular_distribution(layout.ranks, slots, draft.is_part, may_be_block);

    draft.clear("ntasks-per-node");
    draft.clear("ntasks-per-core");
    draft.set("ntasks", std::to_string(layout.ranks.size()));
    draft.set("nodes", std::to_string(draft.nodes.size()));
    if (!on_any_nodes || !regular) {
        draft.clear("exclude");
        draft.set("nodelist", regular ? layout.nodes : arbitrary_nodelist(layout));
    } else {
        draft.clear("nodelist");
    }
    draft.step.placement.any_order = regular && on_any_nodes;
    if (!regular) {
        draft.set("distribution", "arbitrary");
        if (!draft.allocation.granted && !draft.slurm.sizes_arbitrary_jobs && !draft.request.shape.overcommit)
            draft.set("mincpus", std::to_string(draft.most_ranks() * draft.cpus_per_task));
        return;
    }
    const bool is_plane = regular->starts_with("plane");
    const char* over_packages = !draft.is_part || !draft.binds() || is_plane ? ""
                                : draft.packs_cores                          ? ":block"
                                                                             : ":cyclic";
    draft.set("distribution", *regular + over_packages + (*regular == "block" ? ",NoPack" : ""));
    if (draft.is_part && !draft.request.shape.overcommit)
        draft.set("ntasks-per-node", std::to_string(draft.counts.front()));
}

/// If `slurm_may_choose`, the nodes are named only where the plan fits no others.
SlurmStep plan(StepDraft draft, const HardwareSource& hardware, bool slurm_may_choose) {
    const Request& request = draft.request;
    bool differ = !nodes_are_alike(draft.allocation);
    const HardwareSource watched = [&](const std::vector<std::string>& names) {
        std::vector<const Hardware*> kinds = hardware(names);
        differ = differ || !std::equal(kinds.begin() + 1, kinds.end(), kinds.begin());
        return kinds;
    };
    Placement& placement = draft.step.placement;
    placement = place(request, draft.allocation, watched);
    placement.binding.local_memory = request.shape.local_memory;
    add_setups(placement, request);
    draft.nodes = nodes_of(placement.layout, draft.allocation);
    draft.counts = placement.layout.ranks.counts();

    // Only a step that takes whole nodes waits until they are empty.
    choose_cpus(draft, asks_for_empty_nodes(request) && !request.shape.overlap);
    give_task_lists(draft, watched, slurm_may_choose && !differ);
    lay_out(draft, slurm_may_choose && (!differ || any_nodes_will_do(draft)));
    return std::move(draft.step);
}

} // namespace

void StepDraft::replace_items(const std::string& name, std::string_view prefix, const std::string& item) {
    if (!settings.contains(name)) return;
    const auto last = std::find_if(step.changes.rbegin(), step.changes.rend(),
                                   [&](const OptionChange& change) { return change.name == name; });
    const std::string list = last == step.changes.rend() ? settings.at(name).value : last->value.value_or("");
    std::vector<std::string> kept;
    for (const std::string_view old : split(list, ','))
        if (!old.empty() && !old.starts_with(prefix) &&
            !old.substr(old.find_first_of(":/") + 1).starts_with(prefix))
            kept.emplace_back(old);
    if (!item.empty()) kept.push_back(item);
    step.changes.push_back({name, kept.empty() ? std::nullopt : std::optional(join(kept, ","))});
}

SlurmStep plan_step(const Request& request, const SrunSettings& settings, const Allocation& allocation,
                    const HardwareSource& hardware, const SlurmTraits& slurm) {
    // With -x, srun names the first of the other nodes itself.
    if (!user_names_nodes(request) && (!asks_for_empty_nodes(request) || request.shape.exclude.empty())) {
        Allocation idle = allocation;
        idle.is_busy = Allocation{}.is_busy;
        SlurmStep step = plan({request, settings, idle, slurm}, hardware, true);
        // Which nodes are busy now does not matter if Slurm chooses them.
        if (step.placement.any_order || !asks_for_empty_nodes(request)) return step;
    }
    return plan({request, settings, allocation, slurm}, hardware, false);
}

} // namespace muster
