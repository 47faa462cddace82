#include "check.hpp"

#include <muster/protocol/codec.hpp>
#include <muster/step/rank_map.hpp>
#include <muster/step/rank_set.hpp>

#include <random>

using namespace muster;

TEST_GROUP(RankMap){};

TEST(RankMap, AnswersLikeTheListThatItWasMadeFrom) {
    for (unsigned seed = 0; seed < 300; ++seed) {
        std::mt19937 random(seed);
        std::vector<NodeIndex> nodes;
        for (unsigned runs = 1 + random() % 30; runs > 0; --runs)
            nodes.insert(nodes.end(), 1 + random() % 2, NodeIndex(random() % 3));

        const auto map = decode<RankMap>(encode(RankMap(nodes)));
        std::vector<std::vector<Rank>> expected(map.node_count());
        CHECK_EQUAL(nodes.size(), map.size());
        for (std::uint32_t rank = 0; rank < nodes.size(); ++rank) {
            CHECK(nodes[rank] == map.node_of(Rank{rank}));
            expected.at(number(nodes[rank])).push_back(Rank{rank});
        }
        CHECK(expected == map.ranks_by_node());
        for (std::uint32_t node = 0; node < expected.size(); ++node) {
            CHECK(expected[node] == map.ranks_on(NodeIndex{node}));
            CHECK_EQUAL(expected[node].size(), map.counts()[node]);
        }
    }
}

TEST(RankMap, RegularLayoutsAreOneBlock) {
    for (const std::uint32_t plane : {1, 4, 128}) {
        std::vector<NodeIndex> nodes;
        for (std::uint32_t rank = 0; rank < 1000 * 128; ++rank)
            nodes.push_back(NodeIndex{rank / plane % 1000});
        const std::vector<RankMap::Block> expected{{0, 1000, plane, 128 / plane}};
        CHECK(expected == RankMap(nodes).blocks());
    }
}

TEST(RankMap, RefusesBlocksPastTheLimits) {
    const auto decode_block = [](RankMap::Block block) {
        return decode<RankMap>(encode(std::vector<std::vector<RankMap::Block>>{{block}}));
    };
    CHECK_ERROR("more than 1048576 nodes", decode_block({0xffffffff, 2, 1, 1}));
    CHECK_ERROR("more than 16777216 ranks", decode_block({0, 65536, 0xffffffff, 0xffffffff}));
    CHECK_ERROR("empty block", decode_block({0, 1, 0, 1}));
}

TEST_GROUP(RankSet){};

TEST(RankSet, MergesRanksGivenInAnyOrder) {
    const RankSet set(std::vector{Rank{8}, Rank{2}, Rank{0}, Rank{1}, Rank{2}, Rank{3}});
    CHECK_TEXT_EQUAL("0-3,8", set.text());
    CHECK_EQUAL(5, set.size());
    CHECK(set.contains(Rank{8}) && !set.contains(Rank{4}) && !set.contains(Rank{9}));
    CHECK(set.position_of(Rank{8}) == 4U && !set.position_of(Rank{7}));
}
