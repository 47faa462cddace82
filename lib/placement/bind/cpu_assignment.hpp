#pragma once

#include "node_cpus.hpp"

#include <span>

namespace muster {

/// The CPUs of one application's ranks on one node.
struct Bindings {
    std::vector<CpuSet> masks; ///< In the order of their ranks. Empty sets if unbound.
    /// How many objects have a first rank, how many a second, and so on.
    std::vector<std::uint32_t> rounds;
};

// `used` holds the CPUs that earlier ranks took, and gains those of the ranks that are bound here. Both
// throw Error if the binding is required and the node cannot give it.
Bindings assign_cpus(const NodeCpus& node, const BindingPolicy& policy, std::uint32_t count, CpuSet& used);
/// For a rank file. `lists` are indexes into the policy's CPU lists.
Bindings assign_listed_cpus(const NodeCpus& node, const BindingPolicy& policy,
                            std::span<const std::uint32_t> lists, CpuSet& used);

/// How many ranks assign_cpus() can give CPUs of their own.
std::uint32_t count_bindable(const NodeCpus& node, const BindingPolicy& policy, CpuSet used);

} // namespace muster
