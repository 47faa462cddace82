#pragma once

#include <muster/base/environment.hpp>

namespace muster::planner {

/// Answers the srun at the other end of `socket`, as <muster/protocol/planner_messages.hpp> describes.
void serve_placement_call(int socket, const Environment& environment);

} // namespace muster::planner
