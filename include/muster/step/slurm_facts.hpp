#pragma once

#include <muster/base/fields.hpp>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

// What Slurm has made of srun's options and of the job, as plain data, and what placement makes of that.
namespace muster {

/// One of srun's options, in the words that srun prints for it.
struct SrunSetting {
    std::string value;
    bool typed = false; ///< On srun's own line, as opposed to inherited from the job or derived.
    MUSTER_FIELDS(value, typed)
};

/// By long name, such as "ntasks". An option without a value is left out.
using SrunSettings = std::map<std::string, SrunSetting>;

struct OptionChange {
    std::string name;
    std::optional<std::string> value; ///< Empty for a switch. None clears the option.
    MUSTER_FIELDS(name, value)
};

/// What a job holds on one node.
struct JobNode {
    std::string name;
    std::uint32_t cpus = 0;
    std::uint32_t cores = 0;
    std::uint32_t cores_per_package = 0; ///< Of the node, granted or not.
    std::string core_list;               ///< Counted package by package, such as "0-3,8".
    std::string gres;                    ///< Such as "gpu:a100:2(IDX:0-1)".
    MUSTER_FIELDS(name, cpus, cores, cores_per_package, core_list, gres)
};

/// A job, or one component of a heterogeneous one, as slurmctld knows it now.
struct JobRecord {
    std::uint32_t id = 0;
    std::optional<std::uint32_t> component;
    std::uint32_t own_id = 0; ///< The component's, where `id` is the leader's.
    std::vector<JobNode> nodes;
    MUSTER_FIELDS(id, component, own_id, nodes)
};

/// What depends on Slurm's release and on slurm.conf.
struct SlurmTraits {
    bool binds_tasks = false;         ///< With task/affinity. Without it, srun complains of any --cpu-bind.
    bool overrides_hardware = false;  ///< slurm.conf may describe hardware that the nodes do not have.
    bool confines_devices = false;    ///< GPU lists then count the step's GPUs, and not the node's.
    bool mixes_gpu_indexes = false;   ///< Even then, it makes the tasks' variables from the node's indexes.
    bool reorders_blocks = false;     ///< A block distribution may follow the network's topology.
    bool sizes_arbitrary_jobs = true; ///< Such a job gets enough CPUs on each node for its tasks.
    MUSTER_FIELDS(binds_tasks, overrides_hardware, confines_devices, mixes_gpu_indexes, reorders_blocks,
                  sizes_arbitrary_jobs)
};

} // namespace muster
