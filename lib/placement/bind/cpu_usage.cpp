#include "cpu_usage.hpp"

#include <muster/request/words.hpp>
#include <muster/step/hostlist.hpp>

namespace muster {
namespace {

template <class Action>
auto on_node(const AllocatedNode& node, Action action) {
    return citing([&] { return "node " + node.name + ": "; }, action);
}

/// Ranks that Muster did not bind are taken to be on the first cores, where Slurm puts them.
BindingPlan assumed_binding(const BindingPlan& plan) {
    return plan.policies.empty() ? BindingPlan{.policies = {{.bind = Level::core}}, .busy = plan.busy} : plan;
}

} // namespace

CpuUsage::CpuUsage(const Request& request, const Allocation& allocation, const HardwareSource& source,
                   const std::vector<BindingPolicy>& policies)
    : request_(request), allocation_(allocation), source_(source), binder_(policies),
      nodes_(allocation.nodes.size()) {}

std::vector<CpuSet> CpuUsage::used_by_running_steps(const std::vector<std::string>& names,
                                                    const std::vector<const Hardware*>& hardware) const {
    std::vector<CpuSet> used(names.size());
    std::unordered_map<std::string_view, std::size_t> positions;
    for (std::size_t i = 0; i < names.size() && !request_.running.empty(); ++i)
        positions.emplace(names[i], i);
    for (const Placement& step : request_.running) {
        const BindingPlan plan = assumed_binding(step.binding);
        PlanBinder binder(plan, step.layout.applications);
        const auto nodes = expand_hostlist(step.layout.nodes);
        const auto ranks = step.layout.ranks.ranks_by_node();
        for (std::size_t node = 0; node < ranks.size(); ++node) {
            const auto position = positions.find(nodes.at(node));
            if (position == positions.end() || ranks[node].empty()) continue;
            used[position->second] |=
                binder.bind(nodes[node], *hardware[position->second], ranks[node]).back()->used;
        }
    }
    return used;
}

void CpuUsage::look_at(std::span<const NodeIndex> nodes) {
    std::vector<NodeIndex> unseen;
    std::vector<std::string> names;
    for (const NodeIndex node : nodes) {
        if (nodes_[number(node)].state != nullptr) continue;
        unseen.push_back(node);
        names.push_back(allocation_.nodes[number(node)].name);
    }
    if (unseen.empty()) return;
    const auto hardware = source_(names);
    const auto used = used_by_running_steps(names, hardware);
    for (std::size_t i = 0; i < unseen.size(); ++i) {
        nodes_[number(unseen[i])].state = &binder_.start(*hardware.at(i), used[i]);
        if (!used[i].empty()) busy_[used[i]].push_back(names[i]);
        check(unseen[i]);
    }
}

std::uint32_t CpuUsage::bindable(NodeIndex node, std::size_t policy) {
    return on_node(allocation_.nodes[number(node)],
                   [&] { return binder_.bindable(*nodes_[number(node)].state, policy); });
}

std::uint32_t CpuUsage::objects(NodeIndex node, std::size_t policy) {
    return on_node(allocation_.nodes[number(node)], [&] {
        return binder_.view(*nodes_[number(node)].state->hardware, policy).objects.size();
    });
}

const Bindings& CpuUsage::bindings(NodeIndex node) {
    return nodes_[number(node)].state->latest;
}

void CpuUsage::take(NodeIndex node, Share share) {
    nodes_[number(node)].unchecked.push_back(std::move(share));
    if (nodes_[number(node)].state != nullptr) check(node);
}

void CpuUsage::check(NodeIndex node) {
    Node& own = nodes_[number(node)];
    for (const Share& share : std::exchange(own.unchecked, {}))
        own.state =
            on_node(allocation_.nodes[number(node)], [&] { return &binder_.after(*own.state, share); });
}

std::vector<BusyCpus> CpuUsage::busy_cpus() const {
    std::vector<BusyCpus> busy;
    busy.reserve(busy_.size());
    for (const auto& [cpus, names] : busy_)
        busy.push_back({fold_hostlist(names), cpus.text()});
    return busy;
}

} // namespace muster
