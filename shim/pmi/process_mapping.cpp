#include "process_mapping.hpp"

#include <muster/base/format.hpp>

namespace muster::shim::pmi {
namespace {

/// MPICH 4.0 shortens the announced limit until a whole put fits in its line of 1024 bytes.
constexpr std::size_t max_pmi1_value = 1024 - max_space_name - max_key - 30;

bool repeats_after(const RankMap& map, std::uint32_t period) {
    if (map.blocks().size() == 1) return true;
    for (std::uint32_t rank = period; rank < map.size(); ++rank)
        if (map.node_of(Rank{rank}) != map.node_of(Rank{rank - period})) return false;
    return true;
}

} // namespace

std::optional<std::string> process_mapping(const RankMap& map, Protocol protocol) {
    const std::size_t limit = protocol == Protocol::pmi1 ? max_pmi1_value : max_value;
    // A client repeats the vector until it has all ranks, but from the first triple that begins at node 0.
    const bool may_repeat = map.node_of(Rank{0}) == NodeIndex{0};
    std::string text = "(vector";
    std::uint32_t covered = 0;
    for (const RankMap::Block& block : map.blocks())
        for (std::uint32_t round = 0; round < block.rounds; ++round) {
            text += formatted(",({},{},{})", block.first_node, block.nodes, block.per_node);
            covered += block.nodes * block.per_node;
            if (text.size() + 1 >= limit) return std::nullopt;
            if (round == 0 && may_repeat && repeats_after(map, covered)) return text + ')';
        }
    return text + ')';
}

} // namespace muster::shim::pmi
