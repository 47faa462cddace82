#pragma once

#include <muster/request.hpp>

#include <span>

// Reading and rewriting srun's arguments. Slurm gives a plugin no way to see what it made of them.
namespace muster {

struct SrunOption {
    std::string name; ///< Long, in full and without dashes, if placement knows it. Otherwise as written.
    std::string value;
    std::vector<std::string> words; ///< That give just this option.
};

struct SrunLine {
    std::vector<SrunOption> options;
    std::vector<std::string> command;

    /// The last value of an option; empty for a switch.
    [[nodiscard]] std::optional<std::string> find(std::string_view name) const;
    /// The words of all options but those with one of `names`.
    [[nodiscard]] std::vector<std::string> words_without(std::span<const std::string_view> names) const;
};

/// `words` are those after "srun". Another plugin's switch is taken to have a value if a word follows that
/// could be one, so pass only the options where their end is known.
SrunLine parse_srun_line(std::span<const std::string> words);

/// The options that salloc takes too.
std::vector<std::string> job_options(const SrunLine& line, std::span<const std::string_view> without);

/// Throws Error for an option that placement cannot honour.
StepShape step_shape(const SrunLine& line, const Environment& environment);

/// srun's own placement options, and those of sbatch or salloc that nothing on its command line overrides.
PlacementTexts with_defaults(PlacementTexts own, PlacementTexts inherited, const StepShape& shape,
                             bool has_command);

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
