#include "distribution.hpp"

#include <muster/base/error.hpp>
#include <muster/step/hostlist.hpp>

#include <algorithm>

namespace muster {
namespace {

/// Slurm's arbitrary distribution takes quadratic time, part of it while slurmctld is locked.
constexpr std::uint32_t max_arbitrary_ranks = 100'000;

/// The layout in which nodes with these counts take `turn` ranks each, round after round.
RankMap round_robin_map(const Counts& counts, std::uint32_t turn) {
    std::vector<NodeIndex> nodes;
    for (std::uint32_t node = 0; node < counts.size(); ++node)
        nodes.push_back(NodeIndex{node});
    std::vector<NodeIndex> node_of_rank;
    node_of_rank.reserve(total_of(counts));
    rank_in_turns(node_of_rank, nodes, counts, [turn](std::size_t, std::size_t) { return turn; });
    return RankMap(node_of_rank);
}

} // namespace

bool is_uniform(const Counts& counts) {
    return std::equal(counts.begin() + 1, counts.end(), counts.begin());
}

std::optional<std::string> regular_distribution(const RankMap& ranks, Counts slots, bool exact,
                                                bool may_be_block) {
    const Counts counts = ranks.counts();
    // Slurm shares uneven counts out by the CPUs that are free at that moment.
    if (exact && !is_uniform(counts)) return std::nullopt;
    if (!std::equal(counts.begin(), counts.end(), slots.begin(), std::less_equal{})) {
        if (!is_uniform(slots) || !is_uniform(counts)) return std::nullopt;
        slots = counts;
    }

    const Counts one_each(counts.size(), 1);
    Counts even(counts.size());
    distribute(even, slots, ranks.size(), one_each);
    if (may_be_block && even == counts && round_robin_map(counts, max_ranks) == ranks) return "block";
    if (even == counts && round_robin_map(counts, 1) == ranks) return "cyclic";

    // A plane gives each node one rank, then tops each up to the plane's size in turn, and goes on by planes.
    const std::uint32_t plane = ranks.blocks().front().per_node;
    Counts first_round = slots;
    for (std::uint32_t& limit : first_round)
        limit = std::min(limit, plane);
    Counts planed = one_each;
    distribute(planed, first_round, ranks.size());
    distribute(planed, slots, ranks.size(), Counts(counts.size(), plane));
    if (planed == counts && round_robin_map(counts, plane) == ranks) return formatted("plane={}", plane);
    return std::nullopt;
}

std::string arbitrary_nodelist(const Layout& layout) {
    const RankMap& ranks = layout.ranks;
    if (ranks.size() > max_arbitrary_ranks)
        throw Error(
            "this layout of {} ranks is not block, cyclic or plane over nodes in the allocation's order, and Slurm's "
            "arbitrary distribution is too slow for more than {}; list the nodes in order, with equal counts",
            ranks.size(), max_arbitrary_ranks);
    const std::vector<std::string> names = expand_hostlist(layout.nodes);
    std::string list;
    for (std::uint32_t rank = 0; rank < ranks.size(); ++rank)
        list += (rank == 0 ? "" : ",") + names[number(ranks.node_of(Rank{rank}))];
    return list;
}

} // namespace muster
