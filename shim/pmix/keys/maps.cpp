#include "keys.hpp"
#include "shim_config.hpp"

namespace muster::shim::pmix {

// In a file of its own, so that the tests can build the other mode in a moment.
bool has_maps(const StepDescription& step) {
    // The library keeps nodes in a list, which makes each dearer than the last.
    constexpr std::uint32_t mapped_nodes = MUSTER_MAPPED_RANKS / 16;
    return step.layout.ranks.size() <= MUSTER_MAPPED_RANKS && step.layout.ranks.node_count() <= mapped_nodes;
}

} // namespace muster::shim::pmix
