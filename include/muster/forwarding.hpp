#pragma once

#include <muster/environment.hpp>
#include <muster/site.hpp>

namespace muster {

/// The variables of srun's `environment` that reach every task whatever --export says: those that match
/// forward= and not exclude=. A fabric key is never among them, because each step has its own.
Environment forwarded_variables(const Environment& environment, const Site& site);

} // namespace muster
