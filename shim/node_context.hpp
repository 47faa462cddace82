#pragma once

#include <muster/net/handshake.hpp>
#include <muster/protocol/messages.hpp>

namespace muster::shim {

/// Where a shim, or its clean-up process, finds itself. It is filled in step by step, so that a failure can
/// be reported with whatever is known by then.
struct NodeContext {
    Environment environment; ///< The step's.
    std::string host;        ///< Slurm's name for this node.
    LaunchMessage launch;
    Site site;
    Plan plan;
    std::vector<std::string> hosts;
    NodeIndex node = coordinator_id.index;
};

/// Reads the plan from its descriptor, and finds this node in it.
void load_context(NodeContext& context, const std::vector<std::string>& site_arguments);

/// What a task would have without the shim: the step's environment, and the forwarded variables.
Environment users_variables(const NodeContext& context);

NodeId node_id(const NodeContext& context);
Identity identity_of(const NodeContext& context);
Endpoint coordinator_of(const NodeContext& context);

/// For a process that has no link to the coordinator. Says whether the coordinator has got the message.
bool tell_coordinator(const NodeContext& context, const ToCoordinator& message, std::chrono::seconds timeout);

/// Says it on standard error, unless the tasks have filled that pipe: the shim's loop must not wait for a
/// reader.
void say_without_waiting(std::string_view message);

/// With MUSTER_DEBUG=1, says on standard error that a stage is over, and when.
void trace(const NodeContext& context, std::string_view stage);

} // namespace muster::shim
