#pragma once

#include "pmix/relay/job_keys.hpp"
#include "step_keys.hpp"

// Which of a step's keys a client is given before it asks. It can ask for all others, at any size, except
// that its library never asks where a rank is. Series 3 asks for no key of a rank at all.
namespace muster::shim::pmix {

/// Whether each of the step's ranks can be told where all ranks of `subject` are, within the site's budget
/// for a node. The answer is the same on all of the step's nodes.
bool locates_all_ranks(const Plan& plan, const StepDescription& subject);

JobKeys advance_keys(const Plan& plan, const StepKeys& keys, int client_series);

} // namespace muster::shim::pmix
