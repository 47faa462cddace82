#include <muster/base/error.hpp>
#include <muster/step/rank_map.hpp>

#include <algorithm>

namespace muster {
namespace {

using Block = RankMap::Block;

void append_round(std::vector<Block>& blocks, const Block& round) {
    if (round.nodes == 0) return;
    const bool repeats = !blocks.empty() && blocks.back().first_node == round.first_node &&
                         blocks.back().nodes == round.nodes && blocks.back().per_node == round.per_node;
    if (repeats)
        ++blocks.back().rounds;
    else
        blocks.push_back(round);
}

/// Appends the ranks that `block`, whose first rank is `start`, gives to its node number `offset`.
void append_share(std::vector<Rank>& ranks, const Block& block, std::uint32_t start, std::uint32_t offset) {
    for (std::uint32_t round = 0; round < block.rounds; ++round)
        for (std::uint32_t i = 0; i < block.per_node; ++i)
            ranks.push_back(Rank{start + (round * block.nodes + offset) * block.per_node + i});
}

} // namespace

RankMap::RankMap(std::span<const NodeIndex> node_of_rank) {
    Block round;
    for (auto run = node_of_rank.begin(); run != node_of_rank.end();) {
        const auto run_end = std::find_if(run, node_of_rank.end(), [&](NodeIndex n) { return n != *run; });
        const auto length = static_cast<std::uint32_t>(run_end - run);
        if (length == round.per_node && number(*run) == round.first_node + round.nodes) {
            ++round.nodes;
        } else {
            append_round(blocks_, round);
            round = {number(*run), 1, length, 1};
        }
        run = run_end;
    }
    append_round(blocks_, round);
    validate();
}

void RankMap::validate() {
    ends_.clear();
    std::uint64_t total = 0;
    for (const Block& block : blocks_) {
        if (std::uint64_t{block.first_node} + block.nodes > max_nodes)
            throw Error("a layout has more than {} nodes", max_nodes);
        const std::uint64_t per_round = std::uint64_t{block.nodes} * block.per_node;
        if (per_round == 0 || block.rounds == 0) throw Error("a layout has an empty block");
        total += std::min<std::uint64_t>(per_round, max_ranks + 1) * block.rounds;
        if (total > max_ranks) throw Error("a layout has more than {} ranks", max_ranks);
        ends_.push_back(static_cast<std::uint32_t>(total));
    }
}

std::uint32_t RankMap::node_count() const {
    std::uint32_t count = 0;
    for (const Block& block : blocks_)
        count = std::max(count, block.first_node + block.nodes);
    return count;
}

NodeIndex RankMap::node_of(Rank rank) const {
    const auto index = std::upper_bound(ends_.begin(), ends_.end(), number(rank)) - ends_.begin();
    const Block& block = blocks_.at(index);
    const std::uint32_t start = index == 0 ? 0 : ends_[index - 1];
    return NodeIndex{block.first_node + (number(rank) - start) / block.per_node % block.nodes};
}

std::vector<Rank> RankMap::ranks_on(NodeIndex node) const {
    std::vector<Rank> ranks;
    std::uint32_t start = 0;
    for (std::size_t i = 0; i < blocks_.size(); start = ends_[i++]) {
        const std::uint32_t offset = number(node) - blocks_[i].first_node;
        if (offset < blocks_[i].nodes) append_share(ranks, blocks_[i], start, offset);
    }
    return ranks;
}

std::vector<std::vector<Rank>> RankMap::ranks_by_node() const {
    std::vector<std::vector<Rank>> ranks(node_count());
    std::uint32_t start = 0;
    for (std::size_t i = 0; i < blocks_.size(); start = ends_[i++])
        for (std::uint32_t offset = 0; offset < blocks_[i].nodes; ++offset)
            append_share(ranks[blocks_[i].first_node + offset], blocks_[i], start, offset);
    return ranks;
}

std::vector<std::uint32_t> RankMap::counts() const {
    std::vector<std::uint32_t> counts(node_count());
    for (const Block& block : blocks_)
        for (std::uint32_t offset = 0; offset < block.nodes; ++offset)
            counts[block.first_node + offset] += block.per_node * block.rounds;
    return counts;
}

} // namespace muster
