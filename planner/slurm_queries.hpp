#pragma once

#include <muster/base/site.hpp>

#include <cstdint>
#include <set>
#include <string>
#include <vector>

// What Muster's commands ask of slurmctld. A function makes at most one request, and throws Error.
// Differences between Slurm's releases stay in slurm_queries.cpp.
namespace muster::planner {

/// Reads slurm.conf, once. The functions below do so themselves.
void start_library();

/// The NodeHostname and NodeAddr that slurm.conf gives a node. None if it has no such node.
std::vector<std::string> other_names_of(const std::string& node);
/// Those of all partitions, some perhaps more than once. Slurm's table of nodes is large, and may be private.
std::vector<std::string> nodes_of_partitions();
/// The batch, extern and interactive steps do not count, and neither do Muster's probes.
std::set<std::string> nodes_running_steps(std::uint32_t job);
/// With the exit status of its srun. Without one, the job is cancelled.
void complete_job(std::uint32_t job, std::optional<int> status);

/// From slurm.conf: the path of plugstack.conf, PluginDir with its colons, and SrunPortRange.
std::string plugstack_file();
std::string plugin_directories();
std::optional<PortRange> srun_port_range();

} // namespace muster::planner
