#pragma once

#include "node.hpp"
#include "pmix/infos.hpp"

#include <set>

namespace muster::shim::pmix {

/// The universe's other steps, each registered with the library when a client first has to do with it.
class Namespaces {
public:
    explicit Namespaces(Node& node) : node_(node), registered_{node.step().number} {}

    /// Calls `then` when the library knows all of `steps`, or with false if the universe has no such step.
    void register_steps(const std::vector<StepNumber>& steps, std::function<void(bool known)> then);

    /// Call before refusing a request for a namespace that does not exist. The library would otherwise expect
    /// it to be registered yet, and hold all further requests for it until then.
    void register_unknown(const pmix_proc_t& unknown);

private:
    void register_step(const StepDescription& step);
    void register_keys(const pmix_proc_t& name, Infos infos);

    Node& node_;
    std::set<StepNumber> registered_;
};

} // namespace muster::shim::pmix
