#pragma once

#include <muster/step/ids.hpp>

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

namespace muster {

/// Slurm counts a node's tasks in 16 bits, and reserves the last two values.
constexpr std::uint32_t max_ranks_per_node = 65533;

struct AllocatedNode {
    std::string name;
    std::uint32_t cpus = 0;  ///< As Slurm counts them, which on many clusters is in hardware threads.
    std::uint32_t cores = 0; ///< How many cores those are.
    std::uint32_t tasks = 0; ///< Its share of the task count that the job was submitted with, if any.
    std::uint32_t cores_per_package = 0;
    std::vector<std::uint32_t> gpus; ///< Slurm's indexes of the job's, in ascending order.
    std::vector<std::string> gpu_types;
    std::size_t kind = 0; ///< Equal for nodes on which the job holds the same cores and devices.

    [[nodiscard]] std::uint32_t cpus_per_core() const { return std::max(1U, cpus / std::max(1U, cores)); }
};

/// The nodes that placement chooses from. The functions answer questions that cost a message to Slurm, and
/// are called only when a request raises them.
struct Allocation {
    std::vector<AllocatedNode> nodes;
    /// False where there is no job yet: the nodes' sizes are then unknown, and the chosen ones will be asked
    /// for.
    bool granted = true;
    /// Whether the counts of cores are known to be the hardware's, so that simple bindings need no check.
    bool matches_hardware = false;

    /// A node's host name and address.
    std::function<std::vector<std::string>(NodeIndex)> other_names = [](NodeIndex) {
        return std::vector<std::string>{};
    };
    /// The name of the machine that runs this code if the argument means that machine, as "localhost" does.
    /// Otherwise empty.
    std::function<std::string(const std::string&)> local_name = [](const std::string&) { return ""; };
    /// Whether another step of the job runs on the node.
    std::function<bool(NodeIndex)> is_busy = [](NodeIndex) { return false; };
};

} // namespace muster
