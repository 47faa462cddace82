#pragma once

#include "pmix/infos.hpp"
#include "tasks/directories.hpp"
#include "tasks/local_hardware.hpp"

// What a namespace is registered with.
namespace muster::shim::pmix {

/// What only this node knows of its own step.
struct Local {
    NodeIndex node;
    const std::vector<Task>& tasks;
    const Hardware& hardware;
    const Directories& directories;
};

/// Whether the step is small enough for every node to be told of every rank.
bool has_maps(const StepDescription& step);

std::string server_namespace(const Plan& plan);
/// The name of an application's process set.
std::string process_set_name(const Plan& plan, StepNumber step, std::size_t application);

Infos keys_of_own_step(const NodeContext& context, const Local& local);
/// Another step of the universe has no ranks under this server, even where it shares the node.
Infos keys_of_other_step(const NodeContext& context, const StepDescription& step);

} // namespace muster::shim::pmix
