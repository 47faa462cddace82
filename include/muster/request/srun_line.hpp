#pragma once

#include <muster/request/request.hpp>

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

} // namespace muster
