#pragma once

#include <muster/base/site.hpp>
#include <muster/step/fabric_key.hpp>
#include <muster/step/placement.hpp>

#include <optional>

namespace muster {

/// What a step shows to its own ranks, and to any step that connects to it.
struct StepDescription {
    StepNumber number{};
    std::string slurm_id; ///< Such as "1234.0".
    Layout layout;
    std::uint32_t slots = 0;       ///< Of the whole allocation.
    std::uint32_t rank_offset = 0; ///< How many ranks the universe has started before this step.
    /// For each node, the first node rank that other steps leave free. Empty: 0 everywhere.
    std::vector<std::uint32_t> first_node_ranks;
    std::optional<ProcessId> parent;
    MUSTER_FIELDS(number, slurm_id, layout, slots, rank_offset, first_node_ranks, parent)
    void validate() const;
};

inline std::uint32_t first_node_rank(const StepDescription& step, NodeIndex node) {
    return step.first_node_ranks.empty() ? 0 : step.first_node_ranks.at(number(node));
}

/// All that a shim needs to start its node's ranks without waiting for anybody.
struct Plan {
    std::string universe; ///< The part of the namespaces' names that all steps of the universe share.
    StepDescription step;
    BindingPlan binding;
    std::vector<ProgramSetup> setups;
    FabricKey key;
    Environment forwarded;
    std::optional<PortRange> ports;    ///< srun's, for a node whose plugstack.conf names none.
    std::uint32_t rank_memory_mib = 0; ///< srun's, since all nodes must decide alike.
    bool debug = false;
    std::map<std::string, std::string> presets; ///< The values that a parent has given to PMI's spawn.
    MUSTER_FIELDS(universe, step, binding, setups, key, forwarded, ports, rank_memory_mib, debug, presets)
};

/// What clients call a step: UNIVERSE@N, with N from 1. Open MPI 5 makes its job ids of those two parts, so
/// those of one universe never collide.
std::string namespace_of(const Plan& plan, StepNumber step);
/// Nothing for a name outside the universe.
std::optional<StepNumber> step_of(const Plan& plan, std::string_view name);

} // namespace muster
