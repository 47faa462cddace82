#include "node_classes.hpp"

#include "bind/binder.hpp"

#include <set>

namespace muster {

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

std::string hexadecimal_mask(const std::vector<unsigned>& bits) {
    std::string digits(*std::max_element(bits.begin(), bits.end()) / 4 + 1, '\0');
    for (const unsigned bit : bits)
        digits[digits.size() - 1 - bit / 4] |= static_cast<char>(1 << bit % 4);
    for (char& digit : digits)
        digit = "0123456789abcdef"[static_cast<unsigned char>(digit)];
    return "0x" + digits;
}

} // namespace muster
