#include "node_ranks.hpp"

#include <muster/step/hostlist.hpp>

namespace muster::coordinator {

std::vector<std::uint32_t> first_free_node_ranks(const Layout& layout,
                                                 const std::vector<const Step*>& others) {
    if (others.empty()) return {};
    std::map<std::string, std::vector<RankSet::Range>> taken;
    for (const Step* other : others) {
        const StepDescription& step = other->description();
        const std::vector<std::uint32_t> counts = step.layout.ranks.counts();
        for (std::size_t node = 0; node < counts.size(); ++node)
            taken[other->hosts()[node]].push_back({first_node_rank(step, NodeIndex(node)), counts[node]});
    }
    const std::vector<std::uint32_t> counts = layout.ranks.counts();
    std::vector<std::uint32_t> firsts;
    for (const std::string& host : expand_hostlist(layout.nodes)) {
        std::uint32_t first = 0;
        const RankSet used(taken[host]);
        for (const RankSet::Range& range : used.ranges())
            if (range.first < first + counts.at(firsts.size())) first = range.first + range.count;
        firsts.push_back(first);
    }
    return firsts;
}

} // namespace muster::coordinator
