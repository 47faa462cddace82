#pragma once

#include <muster/step/ids.hpp>

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

namespace muster {

struct AllocatedNode {
    std::string name;
    std::uint32_t cpus = 0;  ///< As Slurm counts them, which on many clusters is in hardware threads.
    std::uint32_t cores = 0; ///< How many cores those are.
    std::uint32_t tasks = 0; ///< Its share of the task count that the job was submitted with, if any.

    [[nodiscard]] std::uint32_t cpus_per_core() const { return std::max(1U, cpus / std::max(1U, cores)); }
};

/// The nodes that placement chooses from. The functions answer questions that cost a message to Slurm, and
/// are called only when a request raises them.
struct Allocation {
    std::vector<AllocatedNode> nodes;
    /// False where there is no job yet: `nodes` is then the cluster, and the chosen ones will be asked for.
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
    /// Whether no other step of the job runs on the node or is about to. If so, it is now this step's.
    std::function<bool(NodeIndex)> claim_if_empty = [](NodeIndex) { return true; };
};

} // namespace muster
