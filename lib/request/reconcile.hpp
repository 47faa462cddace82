#pragma once

#include <muster/base/error.hpp>
#include <muster/request/request.hpp>

// Where the placement options meet srun's own.
namespace muster {

/// For two options, as written.
Error contradiction(std::string_view first, std::string_view second);

/// Whether -m is missing or one of the two that can stand for a mapping.
bool leaves_room_for_placement(std::string_view distribution);

/// Whether PE= asks for more CPUs than srun's own -c gives a rank.
bool is_wider_than_task(const Policy& policy, const StepShape& shape);

/// Carries -m, --overcommit, --threads-per-core and --cpu-bind into each program's policy. Throws Error if
/// one of srun's options contradicts it.
void reconcile_with_srun(Request& request);

} // namespace muster
