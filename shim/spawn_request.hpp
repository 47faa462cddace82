#pragma once

#include "node.hpp"

namespace muster::shim {

/// Has the coordinator start a step, for whichever protocol asks. `answered` gets null if that fails; the
/// user has then been told why.
void spawn(Node& node, Spawn request, std::function<void(const StepDescription* child)> answered);

} // namespace muster::shim
