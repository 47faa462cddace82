#pragma once

#include <muster/environment.hpp>
#include <muster/site.hpp>

namespace muster {

/// The variables of srun's `environment` that reach every task whatever --export says: those that match
/// forward= and not exclude=. What each step sets for itself, such as its fabric key, is never among them.
Environment forwarded_variables(const Environment& environment, const Site& site);

} // namespace muster
