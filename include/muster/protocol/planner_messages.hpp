#pragma once

#include <muster/step/slurm_facts.hpp>
#include <muster/step/spawn.hpp>

// Between srun and its child `muster-place --step FD`, in frames on that socket: a PlacementCall, and a
// PlacementReply. If that asks for a job, the job's JobRecord and another reply follow.
//
// `muster-place --release JOB` ends that job for srun: when an ExitStatus comes on its standard input, or
// when that closes because srun has died.
namespace muster {

struct PlacementCall {
    SrunSettings settings;
    /// Muster's options by name: srun's own, and those that it has from sbatch or salloc.
    std::map<std::string, std::string> own;
    std::map<std::string, std::string> inherited;
    std::vector<std::string> command;  ///< Empty with --app.
    std::optional<SpawnRequest> spawn; ///< In place of those three.
    std::optional<JobRecord> job;
    SlurmTraits slurm;
    std::string other_cluster; ///< What -M names, unless that is the one which has been asked.
    MUSTER_FIELDS(settings, own, inherited, command, spawn, job, slurm, other_cluster)
};

struct PlacementReply {
    std::string refusal; ///< Why there is nothing else.
    Placement placement;
    std::vector<OptionChange> changes;
    bool needs_job = false;
    std::string program; ///< The first, to name the step after if srun has no command.
    MUSTER_FIELDS(refusal, placement, changes, needs_job, program)
};

} // namespace muster
