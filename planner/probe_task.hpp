#pragma once

#include <muster/base/environment.hpp>

namespace muster::planner {

/// The node's side of a probe step, on standard input and output.
void run_probe_task(const Environment& environment);

} // namespace muster::planner
