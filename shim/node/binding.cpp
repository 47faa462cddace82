#include "binding.hpp"

#include <muster/error.hpp>

namespace muster::shim {

void bind_tasks(const Situation& situation, const Topology& /*topology*/, std::vector<Task>& /*tasks*/) {
    if (!situation.plan.binding.policies.empty()) throw Error("this build cannot bind ranks");
}

} // namespace muster::shim
