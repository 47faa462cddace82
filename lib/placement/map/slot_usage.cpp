#include "slot_usage.hpp"

#include <muster/base/error.hpp>
#include <muster/base/text.hpp>
#include <muster/step/hostlist.hpp>

#include <algorithm>

namespace muster {
namespace {

std::uint32_t less(std::uint32_t count, std::uint32_t taken) {
    return count - std::min(count, taken);
}

/// max_ranks where GPUs set no limit. If the job has none at all, Slurm says so.
std::uint32_t slots_by_gpus(const StepShape& shape, const AllocatedNode& node) {
    const auto gpus =
        std::min<std::uint32_t>(node.gpus.size(), shape.gpus_per_node != 0 ? shape.gpus_per_node : max_ranks);
    if (gpus != 0 && shape.gpus_per_task != 0) return gpus / shape.gpus_per_task;
    return gpus != 0 && shape.tasks_per_gpu != 0 ? gpus * shape.tasks_per_gpu : max_ranks;
}

/// Drops the first `taken` ranks of each node.
void skip_taken(std::vector<Selection::Run>& sequence, std::unordered_map<NodeIndex, std::uint32_t> taken) {
    for (Selection::Run& run : sequence) {
        const std::uint32_t skipped = std::min(run.length, taken[run.node]);
        run.length -= skipped;
        taken[run.node] -= skipped;
    }
}

} // namespace

SlotUsage::SlotUsage(const Request& request, const Allocation& allocation)
    : request_(request), finder_(allocation), taken_(allocation.nodes.size()) {
    for (const Placement& step : request.running) {
        const auto names = expand_hostlist(step.layout.nodes);
        const auto counts = step.layout.ranks.counts();
        for (std::size_t i = 0; i < counts.size(); ++i)
            if (const auto nodes = finder_.candidates(names.at(i)); nodes.size() == 1)
                taken_[number(nodes.front())] += counts[i];
    }
}

std::uint32_t SlotUsage::slots_in(const Program& program, std::uint32_t cpus) const {
    const bool overridden = program.policy.has_width && request_.shape.cpus_per_task_inherited;
    return overridden ? cpus : cpus / request_.shape.cpus_per_task;
}

std::uint32_t SlotUsage::free_slots(const Program& program, NodeIndex node) const {
    return less(slots_in(program, finder_.allocation().nodes[number(node)].cpus), taken_[number(node)]);
}

Selection SlotUsage::whole_allocation(const Program& program) {
    const Allocation& allocation = finder_.allocation();
    std::vector<bool> left_out(allocation.nodes.size(), !request_.shape.nodelist.empty());
    for (const std::string& name : expand_hostlist(request_.shape.nodelist))
        left_out[number(finder_.find({.text = name, .name = name}, "--nodelist").front())] = false;
    for (const std::string& name : expand_hostlist(request_.shape.exclude))
        if (const auto nodes = finder_.candidates(name); nodes.size() == 1)
            left_out[number(nodes.front())] = true;
    if (program.policy.no_local)
        for (const NodeIndex node : finder_.candidates(allocation.local_name("localhost")))
            left_out[number(node)] = true;

    Selection all;
    for (std::uint32_t index = 0; index < allocation.nodes.size(); ++index) {
        if (left_out[index]) continue;
        const AllocatedNode& node = allocation.nodes[index];
        const std::uint32_t by_cpus = slots_in(program, node.cpus);
        const std::uint32_t by_gpus = slots_by_gpus(request_.shape, node);
        const std::uint32_t slots =
            std::min({by_cpus, by_gpus, program.policy.binding.hwthreads ? by_cpus : node.cores});
        const std::uint32_t tasks =
            std::min({node.tasks, by_gpus, request_.shape.overcommit ? node.tasks : by_cpus});
        // The job's own task count is the default for the command line's program, as it is for mpirun.
        const bool as_submitted = tasks != 0 && request_.running.empty() && program.origin.empty();
        all.hosts.push_back({NodeIndex{index}, as_submitted ? tasks : slots, std::max(slots, tasks),
                             max_ranks, !as_submitted});
    }
    if (all.hosts.empty())
        throw Error("{} leaves no node of the allocation", program.policy.no_local ? "NOLOCAL" : "--exclude");
    return all;
}

void SlotUsage::keep_node_count(Selection& selection, const Program& program) const {
    const StepShape& shape = request_.shape;
    const std::size_t size = selection.hosts.size();
    if (shape.min_nodes == 0 || !program.origin.empty()) return;
    if (size < shape.min_nodes || (size > shape.max_nodes && program.hosts && selection.named))
        throw Error("-N {} and the {} of {} contradict each other",
                    size < shape.min_nodes ? shape.min_nodes : shape.max_nodes, count_of(size, "node"),
                    source_of(program));
    if (!request_.rank_file) selection.hosts.resize(std::min<std::size_t>(size, shape.max_nodes));
}

Selection SlotUsage::select(const Program& program) {
    const StepShape& shape = request_.shape;
    const Allocation& allocation = finder_.allocation();
    Selection selection = whole_allocation(program);
    std::string pool_name = !shape.nodelist.empty()  ? "--nodelist=" + shape.nodelist
                            : !shape.exclude.empty() ? "--exclude=" + shape.exclude
                                                     : "NOLOCAL";
    const auto limit = [&](NodeIndex node) {
        return program.policy.oversubscribe ? max_ranks
                                            : slots_in(program, allocation.nodes[number(node)].cpus);
    };
    const auto in_use = [&](NodeIndex node) { return taken_[number(node)] != 0; };
    for (const HostSpec* spec : {program.host_file.get(), program.hosts.get()}) {
        if (spec == nullptr) continue;
        selection = select_hosts(*spec, {selection, pool_name, limit, in_use, !shape.overlap}, finder_);
        pool_name = "--hostfile=" + spec->source;
    }
    keep_node_count(selection, program);
    return selection;
}

Selection SlotUsage::available(const Program& program) {
    // A list is resolved once, so that programs that share a +e share its nodes. The allocation is looked
    // at anew, because what counts as a slot depends on the policy.
    const auto [list, is_new] = lists_.try_emplace({program.host_file.get(), program.hosts.get()});
    if (is_new || !program.has_list()) list->second.selection = select(program);
    Selection selection = list->second.selection;
    for (HostSlots& host : selection.hosts) {
        const auto own = list->second.taken.find(host.node);
        const std::uint32_t from_list = own == list->second.taken.end() ? 0 : own->second;
        const std::uint32_t from_node = taken_[number(host.node)];
        host.slots = less(host.slots, host.implicit ? from_node : from_list);
        host.ceiling = less(host.ceiling, from_node);
        host.max_slots = less(host.max_slots, from_list);
        if (program.policy.oversubscribe || host.slots <= free_slots(program, host.node)) continue;
        if (!program.count)
            throw Error("{} gives {} {}, but earlier programs left {} of those allocated", source_of(program),
                        finder_.describe({&host.node, 1}), count_of(host.slots, "slot"),
                        free_slots(program, host.node));
        host.slots = free_slots(program, host.node);
    }
    if (!list->second.taken.empty()) skip_taken(selection.sequence, list->second.taken);
    return selection;
}

std::vector<NodeIndex> SlotUsage::ranked_nodes(const Selection& selection, const Program& program,
                                               std::uint32_t first, std::uint32_t count) {
    const HostSpec& spec = request_.rank_file.value().hosts;
    std::unordered_map<NodeIndex, std::uint32_t> room;
    for (const HostSlots& host : selection.hosts)
        room[host.node] = program.policy.oversubscribe ? host.max_slots
                          : selection.counted          ? host.slots
                                                       : free_slots(program, host.node);
    std::vector<NodeIndex> nodes;
    for (const HostEntry& entry : std::span(spec.entries).subspan(first, count)) {
        const auto left = room.find(nodes.emplace_back(finder_.find(entry, spec.source).front()));
        if (left == room.end())
            throw Error("{} is not among the nodes of {}", cite(spec.source, entry), source_of(program));
        if (left->second-- == 0)
            throw Error("{} has no slot left in {}; move the rank, or add --overcommit",
                        cite(spec.source, entry), source_of(program));
    }
    return nodes;
}

void SlotUsage::take(const Program& program, std::span<const NodeIndex> node_of_rank) {
    auto& from_list = lists_.at({program.host_file.get(), program.hosts.get()}).taken;
    for (const NodeIndex node : node_of_rank) {
        ++taken_[number(node)];
        ++from_list[node];
    }
}

std::string SlotUsage::source_of(const Program& program) const {
    const StepShape& shape = request_.shape;
    if (program.hosts) return "--host";
    if (program.host_file) return program.host_file->source;
    if (!shape.nodelist.empty()) return "--nodelist=" + shape.nodelist;
    if (!request_.running.empty()) return "the allocation, beside the running ranks,";
    if (shape.counts_gpus() && !shape.gpu_rule.option.empty())
        return formatted("the allocation, with {},", shape.gpu_rule.option);
    return shape.exclude.empty() ? "the allocation" : "the allocation without --exclude=" + shape.exclude;
}

} // namespace muster
