#pragma once

#include <muster/step/placement.hpp>

namespace muster {

/// Names the descriptor from which that srun reads the encoded Placement.
constexpr const char* placement_variable = "SLURM_MUSTER_PLACEMENT";

/// What `muster-place --step FD` reads from FD, encoded: the srun that was given placement options.
struct PlacementCall {
    std::string srun; ///< Its path.
    std::vector<std::string> options;
    std::vector<std::string> command; ///< Empty with --app.
    /// Muster's options by name: srun's own, and those that it has from sbatch or salloc.
    std::map<std::string, std::string> own;
    std::map<std::string, std::string> inherited;
    bool site_has_topology = false;
    MUSTER_FIELDS(srun, options, command, own, inherited, site_has_topology)

    [[nodiscard]] bool given(const std::string& name) const {
        return own.contains(name) || inherited.contains(name);
    }
};

} // namespace muster
