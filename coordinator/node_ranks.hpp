#pragma once

#include "step.hpp"

namespace muster::coordinator {

/// For each of a new step's nodes, the lowest node rank from which its ranks collide with none of `others`.
/// Empty, which means zeros, if there are no others.
std::vector<std::uint32_t> first_free_node_ranks(const Layout& layout,
                                                 const std::vector<const Step*>& others);

} // namespace muster::coordinator
