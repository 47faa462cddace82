#pragma once

#include <muster/hardware/fabric.hpp>
#include <muster/hardware/topology.hpp>
#include <muster/step/placement.hpp>

#include <span>

namespace muster {

/// A kind of node, as a step finds it.
struct Hardware {
    Topology topology;
    CpuSet granted;
    /// With today's port states, where those are known.
    std::vector<FabricDevice> devices = fabric_devices(topology);
    bool is_real = true; ///< Not if topology= describes another machine.
};

/// The masks of the ranks that the node `name` runs, which `ranks` lists in ascending order. An empty mask
/// is an unbound rank. Shims and `muster plan` both call this, so that they cannot disagree. Throws Error,
/// naming the node, if a required binding is impossible.
std::vector<CpuSet> bind_ranks(const BindingPlan& plan, const std::vector<Application>& applications,
                               const std::string& name, const Hardware& hardware,
                               std::span<const Rank> ranks);

/// Such as "[BB/../..][../../..]": a bracket for each package, '/' between cores, B for a bound thread.
std::string mask_picture(const Topology& topology, const CpuSet& mask);

} // namespace muster
