#include "bind/binding_plan.hpp"
#include "bind/cpu_usage.hpp"
#include "rank_counts.hpp"
#include "slot_usage.hpp"

#include <muster/base/text.hpp>
#include <muster/request/words.hpp>
#include <muster/step/hostlist.hpp>

#include <algorithm>

namespace muster {
namespace {

using Mapping = Policy::Mapping;
using Ranking = Policy::Ranking;

bool counts_objects(const Policy& policy) {
    const bool has_objects = policy.binding.map != Level::node || policy.mapping == Mapping::device;
    return has_objects && (policy.mapping == Mapping::ppr || policy.span);
}

class Placer {
public:
    Placer(const Request& request, const Allocation& allocation, const HardwareSource& hardware)
        : request_(request), allocation_(allocation), binds_(binds(request)), slots_(request, allocation),
          cpus_(request, allocation, hardware, bindings_), load_(allocation.nodes.size()) {}

    Placement place() && {
        Placement placement;
        for (const Program& program : request_.programs) {
            const auto first = static_cast<std::uint32_t>(node_of_rank_.size());
            citing([&] { return program.origin; }, [&] { add(program); });
            placement.layout.applications.push_back(
                {RankSet(Rank{first}, node_of_rank_.size() - first), program.argv, program.directory});
        }
        const std::vector<std::string> names = keep_used_nodes();
        check_node_count(names.size());
        placement.layout.nodes = fold_hostlist(names);
        placement.layout.ranks = RankMap(node_of_rank_);
        if (binds_) placement.binding = finish_binding(std::move(policies_), node_of_rank_.size());
        placement.binding.busy = cpus_.busy_cpus();
        return placement;
    }

private:
    void add(const Program& program) {
        const Selection selection = slots_.available(program);
        const AllocatedNode& node = allocation_.nodes[number(selection.hosts.front().node)];
        policies_.push_back(
            with_cpus_per_task(program.policy, request_.shape.cpus_per_task, node.cpus_per_core()));
        const std::size_t first = node_of_rank_.size();
        if (program.policy.mapping == Mapping::rankfile) {
            follow_rank_file(program, selection);
        } else {
            bindings_.push_back(policies_.back().binding);
            if (program.policy.mapping == Mapping::seq)
                follow_sequence(program, selection);
            else
                map_and_rank(program, selection);
        }
        slots_.take(program, std::span(node_of_rank_).subspan(first));
    }

    void follow_rank_file(const Program& program, const Selection& selection) {
        const RankFile& file = request_.rank_file.value();
        const std::size_t first = node_of_rank_.size();
        const std::size_t count = program.count.value_or(std::max<std::size_t>(file.cpus.size() - first, 1));
        if (first + count > file.cpus.size())
            throw Error("{}: rank {} is missing; {} need a line each", file.hosts.source, file.cpus.size(),
                        count_of(first + count, "rank"));
        BindingPolicy& binding = policies_.back().binding;
        std::unordered_map<std::string_view, std::uint32_t> known;
        for (const std::string& list : std::span(file.cpus).subspan(first, count)) {
            const auto [index, is_new] = known.try_emplace(list, known.size());
            if (is_new) binding.cpu_lists.push_back(list);
            binding.cpu_list_of_rank.push_back(index->second);
        }
        bindings_.push_back(binding);
        append(slots_.ranked_nodes(selection, program, first, count));
    }

    void follow_sequence(const Program& program, const Selection& selection) {
        std::uint64_t length = 0;
        for (const Selection::Run& run : selection.sequence)
            length += run.length;
        const std::uint64_t count = program.count.value_or(std::max<std::uint64_t>(length, 1));
        if (count > length)
            throw Error("--map-by=seq needs an entry for each of {}, but {} has {}", count_of(count, "rank"),
                        slots_.source_of(program), length);
        check_rank_count(node_of_rank_.size() + count);
        std::vector<NodeIndex> nodes;
        std::unordered_map<NodeIndex, std::uint32_t> counts;
        for (const Selection::Run& run : selection.sequence) {
            const auto taken = std::min<std::uint32_t>(run.length, count - nodes.size());
            nodes.insert(nodes.end(), taken, run.node);
            if ((counts[run.node] += taken) > slots_.free_slots(program, run.node) &&
                !program.policy.oversubscribe)
                throw Error("too few slots for --map-by=seq: {} has {} free",
                            allocation_.nodes[number(run.node)].name, slots_.free_slots(program, run.node));
        }
        append(nodes);
    }

    /// Adds ranks whose nodes are already decided.
    void append(const std::vector<NodeIndex>& ranked) {
        const BindingPolicy& binding = bindings_.back();
        std::map<NodeIndex, Share> shares;
        for (std::size_t rank = 0; rank < ranked.size(); ++rank) {
            Share& share = shares[ranked[rank]];
            ++share.count;
            if (!binding.cpu_list_of_rank.empty()) share.lists.push_back(binding.cpu_list_of_rank[rank]);
        }
        take({std::make_move_iterator(shares.begin()), std::make_move_iterator(shares.end())});
        node_of_rank_.insert(node_of_rank_.end(), ranked.begin(), ranked.end());
    }

    void map_and_rank(const Program& program, const Selection& selection) {
        const Counts all_counts = count_ranks(program, request_.shape, capacity_of(program, selection));
        check_rank_count(node_of_rank_.size() + total_of(all_counts));
        std::vector<std::pair<NodeIndex, Share>> shares;
        std::vector<NodeIndex> nodes;
        Counts counts;
        for (std::size_t i = 0; i < all_counts.size(); ++i)
            if (all_counts[i] != 0)
                shares.emplace_back(nodes.emplace_back(selection.hosts[i].node),
                                    Share{.count = counts.emplace_back(all_counts[i])});
        take(std::move(shares));

        node_of_rank_.reserve(policies_.size() == 1 ? total_of(counts) : 0);
        const Ranking ranking = program.policy.ranking;
        if (ranking == Ranking::span) cpus_.look_at(nodes);
        rank_in_turns(node_of_rank_, nodes, counts, [&](std::size_t i, std::size_t round) {
            if (ranking == Ranking::span) return cpus_.bindings(nodes[i]).rounds.at(round);
            return ranking == Ranking::node ? 1U : counts[i];
        });
    }

    Capacity capacity_of(const Program& program, const Selection& selection) {
        Capacity capacity{.spread = request_.spread || (request_.shape.min_nodes != 0 && !selection.counted &&
                                                        program.origin.empty()),
                          .hosts = slots_.source_of(program)};
        std::vector<NodeIndex> nodes;
        bool may_overload = false;
        for (const HostSlots& host : selection.hosts) {
            nodes.push_back(host.node);
            capacity.slots.push_back(host.slots);
            capacity.implicit.push_back(host.implicit ? 1 : 0);
            capacity.most.push_back(host.max_slots);
            capacity.earlier.push_back(load_[number(host.node)]);
            if (!selection.counted || !program.has_list())
                capacity.ceiling.push_back(std::max(host.ceiling, host.slots));
            may_overload = may_overload || !surely_binds(host.node, std::max(host.ceiling, host.slots));
        }
        const BindingPolicy& binding = bindings_.back();
        const bool limited = binds_ && binding.required && !binding.overload && may_overload;
        if (limited || counts_objects(program.policy)) cpus_.look_at(nodes);
        for (const NodeIndex node : nodes) {
            if (limited) capacity.bindable.push_back(cpus_.bindable(node, bindings_.size() - 1));
            if (counts_objects(program.policy))
                capacity.objects.push_back(cpus_.objects(node, bindings_.size() - 1));
        }
        return capacity;
    }

    /// Whether Slurm's own counts show that `more` ranks can be bound there, which spares a probe.
    [[nodiscard]] bool surely_binds(NodeIndex node, std::uint32_t more) const {
        const BindingPolicy& binding = bindings_.back();
        const bool is_simple = binding.width == 1 && binding.cpu_set.empty() && binding.device.empty() &&
                               binding.cpu_lists.empty() &&
                               (binding.per_object == 0 || binding.map == Level::node);
        return allocation_.matches_hardware && is_simple && request_.programs.size() == 1 &&
               request_.running.empty() && more <= allocation_.nodes[number(node)].cores;
    }

    /// Charges the nodes, and finds out now whether a binding that must hold would fail on one.
    void take(std::vector<std::pair<NodeIndex, Share>> shares) {
        const BindingPolicy& binding = bindings_.back();
        // A cache or a device may be missing, which is an error even where the binding is only a default.
        const bool may_lack = !binding.device.empty() ||
                              (binding.map >= Level::l3cache && binding.map <= Level::l1cache) ||
                              (binding.bind >= Level::l3cache && binding.bind <= Level::l1cache);
        std::vector<NodeIndex> nodes;
        bool needs_check = may_lack || !request_.running.empty();
        for (auto& item : shares) {
            const NodeIndex node = item.first;
            Share share = std::move(item.second);
            if ((load_[number(node)] += share.count) > max_ranks_per_node)
                throw Error("{} would get {} ranks, and Slurm can start at most {} on a node",
                            allocation_.nodes[number(node)].name, load_[number(node)], max_ranks_per_node);
            needs_check = needs_check || (binding.required && !surely_binds(node, share.count));
            nodes.push_back(node);
            share.policy = bindings_.size() - 1;
            if (binds_) cpus_.take(node, std::move(share));
        }
        if (binds_ && needs_check) cpus_.look_at(nodes);
    }

    void check_node_count(std::size_t used) const {
        const StepShape& shape = request_.shape;
        if (shape.min_nodes != 0 && (used < shape.min_nodes || used > shape.max_nodes))
            throw Error("-N {} and the placement options contradict each other: they put {} on {}",
                        used < shape.min_nodes ? shape.min_nodes : shape.max_nodes,
                        count_of(node_of_rank_.size(), "rank"), count_of(used, "node"));
    }

    /// Renumbers the ranks' nodes to count only those that have any, and returns their names.
    std::vector<std::string> keep_used_nodes() {
        std::vector<std::string> names;
        std::vector<NodeIndex> renumbered(load_.size());
        for (std::size_t node = 0; node < load_.size(); ++node) {
            renumbered[node] = NodeIndex(names.size());
            if (load_[node] != 0) names.push_back(allocation_.nodes[node].name);
        }
        for (NodeIndex& node : node_of_rank_)
            node = renumbered[number(node)];
        return names;
    }

    const Request& request_;
    const Allocation& allocation_;
    const bool binds_;
    std::vector<Policy> policies_;
    std::vector<BindingPolicy> bindings_;
    SlotUsage slots_;
    CpuUsage cpus_;
    Counts load_; ///< The ranks on each node so far.
    std::vector<NodeIndex> node_of_rank_;
};

} // namespace

Placement place(const Request& request, const Allocation& allocation, const HardwareSource& hardware) {
    return Placer(request, allocation, hardware).place();
}

} // namespace muster
