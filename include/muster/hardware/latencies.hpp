#pragma once

#include <muster/hardware/topology.hpp>

namespace muster {

/// The firmware's table of latencies between NUMA nodes, in which 10 is local. It tells remote packages
/// apart, which the tree does not.
class Latencies {
public:
    /// `topology` must outlive this.
    explicit Latencies(const Topology& topology);
    Latencies(const Latencies&) = delete;
    Latencies& operator=(const Latencies&) = delete;
    ~Latencies();

    [[nodiscard]] bool known() const { return table_ != nullptr; }
    /// The least between the memory of two objects; 0 without a table.
    [[nodiscard]] unsigned between(hwloc_obj_t first, hwloc_obj_t second) const;

private:
    hwloc_topology_t topology_;
    hwloc_distances_s* table_ = nullptr;
};

} // namespace muster
