#pragma once

#include <muster/base/fields.hpp>
#include <muster/step/ids.hpp>

#include <span>
#include <vector>

namespace muster {

/// Which node each rank runs on. Block, cyclic and plane layouts of any size take a few bytes, and no
/// query expands them.
class RankMap {
public:
    /// Gives `per_node` ranks to each of `nodes` consecutive nodes, `rounds` times over.
    struct Block {
        std::uint32_t first_node = 0;
        std::uint32_t nodes = 0;
        std::uint32_t per_node = 0;
        std::uint32_t rounds = 0;
        bool operator==(const Block&) const = default;
        MUSTER_FIELDS(first_node, nodes, per_node, rounds)
    };

    RankMap() = default;
    /// Element i is the node of rank i. Equal lists give equal maps.
    explicit RankMap(std::span<const NodeIndex> node_of_rank);

    [[nodiscard]] std::uint32_t size() const { return ends_.empty() ? 0 : ends_.back(); }
    /// One more than the highest node index in use.
    [[nodiscard]] std::uint32_t node_count() const;
    /// `rank` must be below size().
    [[nodiscard]] NodeIndex node_of(Rank rank) const;
    /// In ascending order, so that a rank's position is its local rank.
    [[nodiscard]] std::vector<Rank> ranks_on(NodeIndex node) const;
    /// ranks_on() for every node, in one pass.
    [[nodiscard]] std::vector<std::vector<Rank>> ranks_by_node() const;
    /// How many ranks each node has.
    [[nodiscard]] std::vector<std::uint32_t> counts() const;
    [[nodiscard]] const std::vector<Block>& blocks() const { return blocks_; }

    bool operator==(const RankMap&) const = default;
    MUSTER_FIELDS(blocks_)
    /// Checks decoded blocks against max_nodes and max_ranks, and indexes them.
    void validate();

private:
    std::vector<Block> blocks_;
    std::vector<std::uint32_t> ends_; ///< For each block, the first rank after it.
};

} // namespace muster
