#include "advance_keys.hpp"

#include <algorithm>

namespace muster::shim::pmix {
namespace {

/// What a client's library allocates for each rank of which it knows anything.
constexpr std::uint64_t bytes_per_known_rank = 2048;
/// Up to here, telling all is cheap, and spares a program its requests.
constexpr std::uint32_t max_described_ranks = 4096;
/// A client keeps nodes in a list, which makes each dearer than the last.
constexpr std::uint32_t max_described_nodes = 256;
/// Series 4 cannot ask for a node's keys by one of its ranks.
constexpr std::uint32_t max_described_nodes_for_series_4 = 1024;

void add_ranks_of(JobKeys& advance, const StepKeys& keys, NodeIndex node, const std::vector<Rank>& ranks,
                  bool in_full) {
    const bool is_local = keys.local() != nullptr && keys.local()->node == node;
    std::map<std::uint32_t, Payload> locations;
    for (std::size_t local_rank = 0; const Rank rank : ranks) {
        const std::uint32_t application = application_of(keys.step().layout, rank);
        Payload& entries = locations[application];
        if (in_full || is_local)
            entries = make_payload(keys.of_rank(rank, node, local_rank++));
        else if (!entries)
            entries = make_payload(keys.location(node, application));
        advance.ranks.push_back({rank, entries, application, is_local});
    }
}

/// MPICH reads the first rank's coordinates, on which series 5 crashes if it does not know that rank's host.
void add_few_ranks(JobKeys& advance, const StepKeys& keys) {
    const RankMap& map = keys.step().layout.ranks;
    const Local* local = keys.local();
    if (local != nullptr) add_ranks_of(advance, keys, local->node, map.ranks_on(local->node), true);
    for (const Rank rank : {Rank{0}, Rank{map.size() - 1}})
        if (local == nullptr || map.node_of(rank) != local->node)
            advance.ranks.push_back(
                {rank, make_payload(keys.of_rank(rank)), application_of(keys.step().layout, rank)});
}

} // namespace

bool locates_all_ranks(const Plan& plan, const StepDescription& subject) {
    const std::vector<std::uint32_t> counts = plan.step.layout.ranks.counts();
    const std::uint64_t clients = *std::max_element(counts.begin(), counts.end());
    return clients * subject.layout.ranks.size() * bytes_per_known_rank <= std::uint64_t{plan.rank_memory_mib}
                                                                               << 20U;
}

JobKeys advance_keys(const Plan& plan, const StepKeys& keys, int client_series) {
    const Layout& layout = keys.step().layout;
    JobKeys advance{.job = keys.of_job()};
    for (std::uint32_t index = 0; index < layout.applications.size(); ++index)
        advance.applications.push_back(keys.of_application(index));
    if (keys.local() != nullptr) advance.own_node = keys.of_node(keys.local()->node);
    if (!locates_all_ranks(plan, keys.step())) {
        add_few_ranks(advance, keys);
        return advance;
    }

    const bool describes_ranks = client_series <= 3 || layout.ranks.size() <= max_described_ranks;
    const bool describes_nodes =
        keys.hosts().size() <= (client_series == 4 ? max_described_nodes_for_series_4 : max_described_nodes);
    if (describes_ranks) advance.job += keys.maps();
    for (std::uint32_t index = 0; const std::vector<Rank>& ranks : layout.ranks.ranks_by_node()) {
        const NodeIndex node{index++};
        add_ranks_of(advance, keys, node, ranks, describes_ranks);
        if (describes_nodes && (keys.local() == nullptr || keys.local()->node != node))
            advance.other_nodes.push_back(keys.of_node(node));
    }
    return advance;
}

} // namespace muster::shim::pmix
