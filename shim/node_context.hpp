#pragma once

#include <muster/net/handshake.hpp>
#include <muster/protocol/messages.hpp>

namespace muster::shim {

/// Where a shim, or its sweeper, finds itself. It is filled in step by step, so that a failure can be
/// reported with whatever is known by then.
struct Situation {
    Environment environment; ///< The step's.
    std::string host;        ///< Slurm's name for this node.
    Envelope envelope;
    Site site;
    Plan plan;
    std::vector<std::string> hosts;
    NodeIndex node = coordinator_id.index;
};

/// Reads the plan from its descriptor, and finds this node in it.
void find_situation(Situation& situation, const std::vector<std::string>& site_arguments);

/// What a task would have without the shim: the step's environment, and the forwarded variables.
Environment users_variables(const Situation& situation);

NodeId node_id(const Situation& situation);
Identity identity_of(const Situation& situation);
Endpoint coordinator_of(const Situation& situation);

/// For a process that has no link to the coordinator. Says whether the coordinator has got the message.
bool tell_coordinator(const Situation& situation, const ToCoordinator& message,
                      std::chrono::seconds patience);

/// With MUSTER_DEBUG=1, says on standard error that a stage is over, and when.
void trace(const Situation& situation, std::string_view stage);

} // namespace muster::shim
