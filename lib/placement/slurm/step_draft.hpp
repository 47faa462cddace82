#pragma once

#include "distribution.hpp"

#include <muster/placement/slurm_step.hpp>

namespace muster {

/// A placed step, while its options are being chosen.
struct StepDraft {
    const Request& request;
    const SrunSettings& settings;
    const Allocation& allocation;
    const SlurmTraits& slurm;
    SlurmStep step;

    std::vector<const AllocatedNode*> nodes; ///< The layout's.
    Counts counts;                           ///< Of their ranks.

    bool is_part =
        false; ///< Slurm picks some of the job's CPUs for the step, and only the nodes learn which.
    bool packs_cores = false;        ///< It is to pick neighbours, instead of going round the packages.
    std::uint32_t cpus_per_task = 1; ///< As Slurm will have it.

    [[nodiscard]] bool binds() const { return !step.placement.binding.policies.empty(); }
    [[nodiscard]] std::uint32_t most_ranks() const { return *std::max_element(counts.begin(), counts.end()); }

    void set(std::string name, std::string value = "") {
        step.changes.push_back({std::move(name), std::move(value)});
    }
    /// Only if it has a value, since older releases lack some options.
    void clear(const std::string& name) {
        if (settings.contains(name)) step.changes.push_back({name, std::nullopt});
    }
    /// Takes the items that start with `prefix` out of an option's list, and adds `item` unless it is empty.
    void replace_items(const std::string& name, std::string_view prefix, const std::string& item = "");
};

inline bool spreads_over_objects(const BindingPolicy& policy) {
    return policy.map != Level::node && policy.map < Level::core;
}

/// Decides whether the step takes its nodes whole, and which cores and how much memory it asks for.
void choose_cpus(StepDraft& draft, bool must_be_whole);

/// Gives Slurm the tasks' masks or GPUs where an option depends on them, and otherwise stops it from binding.
/// Throws Error, naming that option, if no list fits. With `for_any_nodes`, a list makes it look at all nodes
/// of the job.
void give_task_lists(StepDraft& draft, const HardwareSource& hardware, bool for_any_nodes);

} // namespace muster
