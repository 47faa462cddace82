#include "bind/binder.hpp"

#include <muster/placement/placer.hpp>

namespace muster {

RankTable tabulate(const Placement& placement, const HardwareSource& hardware) {
    RankTable table = tabulate(placement.layout);
    if (placement.binding.policies.empty()) return table;
    const auto kinds = hardware(table.nodes);
    PlanBinder binder(placement.binding, placement.layout.applications);
    std::map<const Binder::State*, std::size_t> known;
    for (std::size_t node = 0; node < table.nodes.size(); ++node) {
        const auto states = binder.bind(table.nodes[node], *kinds.at(node), table.ranks[node]);
        const auto [pattern, is_new] = known.try_emplace(states.back(), known.size());
        table.pattern_of_node.push_back(pattern->second);
        if (!is_new) continue;
        auto& cells = table.patterns.emplace_back();
        for (const Binder::State* state : states)
            for (const CpuSet& mask : state->latest.masks)
                cells.push_back(
                    {mask.text(), mask.empty() ? "unbound" : mask_picture(kinds[node]->topology, mask)});
    }
    return table;
}

} // namespace muster
