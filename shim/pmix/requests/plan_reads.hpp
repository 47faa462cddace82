#pragma once

#include "node.hpp"
#include "pmix/keys/step_keys.hpp"
#include "pmix/relay/reply.hpp"
#include "pmix/relay/request.hpp"

namespace muster::shim::pmix {

/// Answers what the plan says of any step of the universe, whether or not the ranks in question have started.
class PlanReads {
public:
    PlanReads(Node& node, const StepKeys& own);

    /// What a client is told of a step in advance. Node::steps() must know the step.
    Reply::Step advance(StepNumber step, const Reply& reply);
    /// Answers unless the request is for a value that a rank has to put. Node::steps() must know the step.
    bool get(StepNumber step, pmix_rank_t rank, const GetRequest& request, const Reply& reply);
    void resolve(const ResolveRequest& request, const Reply& reply);
    void forget(StepNumber step) { steps_.erase(step); }

private:
    struct Known {
        StepKeys keys;
        std::map<std::pair<int, Format>, Payload> advance; ///< By the clients' series and format.
    };

    Known& known(const StepDescription& step);
    void resolve_among(std::span<const StepDescription> steps, const std::optional<std::string>& host,
                       const Reply& reply);

    Node& node_;
    const Plan& plan_;
    std::map<StepNumber, Known> steps_;
};

/// The standard keeps these for itself.
inline bool is_reserved(std::string_view key) {
    return key.starts_with("pmix");
}

} // namespace muster::shim::pmix
