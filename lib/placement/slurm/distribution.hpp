#pragma once

#include "map/round_robin.hpp"

#include <muster/step/layout.hpp>

#include <optional>

// How to make Slurm lay out a step.
namespace muster {

bool is_uniform(const Counts& counts);

/// "block", "cyclic" or "plane=K", if one of them gives `ranks`. `slots` are those allocated on each of its
/// nodes. If `exact`, the step will not have them all.
std::optional<std::string> regular_distribution(const RankMap& ranks, Counts slots, bool exact,
                                                bool may_be_block);

/// The node of each rank, for the arbitrary distribution. Throws Error for a step that is too large for it.
std::string arbitrary_nodelist(const Layout& layout);

} // namespace muster
