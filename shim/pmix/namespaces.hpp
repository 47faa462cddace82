#pragma once

#include "../node/node.hpp"

#include <set>

namespace muster::shim::pmix {

/// The universe's other steps, each registered with the library when a client first has to do with it.
class Namespaces {
public:
    explicit Namespaces(Node& node) : node_(node), registered_{node.step().number} {}

    /// Calls `then` when the library knows all of `steps`, or with false if the universe has no such step.
    void introduce(const std::vector<StepNumber>& steps, std::function<void(bool known)> then);

private:
    void register_step(const StepDescription& step);

    Node& node_;
    std::set<StepNumber> registered_;
};

} // namespace muster::shim::pmix
