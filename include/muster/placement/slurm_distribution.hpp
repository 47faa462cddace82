#pragma once

#include <muster/step/layout.hpp>

namespace muster {

/// How to make Slurm lay out a step.
struct Distribution {
    std::vector<std::string> options;
    std::string host_file; ///< If not empty, --nodelist must name a file that holds this.
};

/// Slurm's arbitrary distribution takes quadratic time, part of it while slurmctld is locked.
constexpr std::uint32_t max_arbitrary_ranks = 100'000;

/// Block, cyclic or plane if one gives `layout`, else arbitrary. `slots` are those allocated on each of the
/// layout's nodes. If `exact`, the step will not have them all. Throws Error past max_arbitrary_ranks.
Distribution distribution_for(const Layout& layout, const std::vector<std::uint32_t>& slots, bool exact);

} // namespace muster
