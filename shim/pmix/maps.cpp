#include "keys.hpp"

#include "shim_config.hpp"

namespace muster::shim::pmix {

// In a file of its own, so that the tests can build the other mode in a moment.
bool has_maps(const StepDescription& step) {
    return step.layout.ranks.size() <= MUSTER_MAPPED_RANKS;
}

} // namespace muster::shim::pmix
