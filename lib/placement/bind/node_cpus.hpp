#pragma once

#include <muster/placement/binding.hpp>

namespace muster {

/// A node's granted CPUs as one policy sees them.
struct NodeCpus {
    /// The cores, or hardware threads, that the policy may use, in logical order.
    std::vector<CpuSet> cpus;
    /// For each of `cpus`: the logical index of its package, and the mask of a rank that is bound to it.
    std::vector<std::size_t> packages;
    std::vector<CpuSet> masks;
    /// The objects that ranks are distributed over. Each lists indexes into `cpus`, in order of preference.
    std::vector<std::vector<std::size_t>> objects;
};

/// Throws Error if the node lacks an object or device that the policy names, or all of its --cpu-set.
NodeCpus view_node(const Hardware& hardware, const BindingPolicy& policy);

/// The CPUs within `within` of each object of a level that has any, in logical order. They are disjoint.
std::vector<CpuSet> objects_of(const Topology& topology, Level level, const CpuSet& within);

/// For each device that `name` means, all the node's CPUs in rings of growing distance. Throws Error if
/// there is none.
std::vector<std::vector<CpuSet>> rings_around(const Hardware& hardware, const std::string& name);

} // namespace muster
