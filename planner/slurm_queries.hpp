#pragma once

#include <muster/base/site.hpp>

#include <cstdint>
#include <set>
#include <string>
#include <vector>

// What Muster's commands ask of slurmctld. A function makes at most one request, and throws Error.
// Differences between Slurm's releases stay in slurm.cpp.
namespace muster::planner {

struct NodeRecord {
    std::string name;
    std::vector<std::string> other_names; ///< NodeHostname and NodeAddr.
    std::uint32_t cpus = 0;               ///< That jobs may use.
    std::uint32_t cpus_per_core = 1;
};

struct JobNodes {
    std::vector<std::string> names;
    std::vector<std::uint32_t> cpus;
};

/// The whole cluster's, in Slurm's order.
std::vector<NodeRecord> load_nodes();
JobNodes load_job_nodes(std::uint32_t job);
/// The batch, extern and interactive steps do not count, and neither do Muster's probes.
std::set<std::string> nodes_running_steps(std::uint32_t job);
/// Whether slurm.conf may describe hardware that the nodes do not have.
bool overrides_hardware();
/// Whether Slurm gives each task a mask. If not, srun complains of any --cpu-bind.
bool binds_tasks();
/// Whether a job with an arbitrary distribution gets enough CPUs on each node for its tasks.
bool sizes_arbitrary_jobs();

/// From slurm.conf: the path of plugstack.conf, PluginDir with its colons, and SrunPortRange.
std::string plugstack_file();
std::string plugin_directories();
std::optional<PortRange> srun_port_range();

} // namespace muster::planner
