#pragma once

#include <muster/hardware/cpu_set.hpp>

#include <cstdint>
#include <optional>

namespace muster {

/// One node's hardware: processors, caches, memory, I/O devices, and what can be bound there. It never
/// changes once made, and copies share it. It holds the whole machine, whatever cgroup the caller is in.
///
/// The functions that make one throw Error. They ignore the process's HWLOC_* variables by hiding its
/// environment for a moment, so call them before starting threads.
class Topology {
public:
    /// Takes ownership of a loaded topology.
    explicit Topology(hwloc_topology_t loaded);

    /// Asks the kernel. This is slow on a large node.
    static Topology discover();
    /// From an XML file of hwloc 1 or 2. Whatever else the file holds, the error names it.
    static Topology from_file(const std::string& path);
    /// From hwloc's synthetic form, such as "package:2 numa:1 core:8 pu:2".
    static Topology synthetic(const std::string& description);
    /// From what pack() gave.
    static Topology unpack(const std::string& packed);

    /// hwloc 2 XML, with the I/O devices and the binding support.
    [[nodiscard]] std::string pack() const;
    /// Without the CPUs outside `cpus`, which may name some that this node lacks. Memory and devices stay.
    /// Throws Error if no CPU would be left.
    [[nodiscard]] Topology restricted_to(const CpuSet& cpus) const;

    /// For reading only.
    [[nodiscard]] hwloc_topology_t get() const { return handle_.get(); }
    [[nodiscard]] CpuSet cpus() const;
    [[nodiscard]] unsigned count(hwloc_obj_type_t type) const;
    [[nodiscard]] std::uint64_t physical_memory() const;
    /// Such as "2N:2S:2L3:36L2:36L1:36C:72H:5f0c9d1e7a3b4c26": NUMA nodes, packages, caches, cores, threads,
    /// and a digest of all that first_difference() compares, except for the sizes of memory.
    [[nodiscard]] std::string signature() const;
    /// Whether its CPUs, cores, packages and NUMA nodes are those of the machine that runs this code, so
    /// that a binding computed on it may be applied.
    [[nodiscard]] bool is_this_machine() const;

private:
    std::shared_ptr<hwloc_topology> handle_;
};

/// The packed form of the topology in a file that anybody may have written. Throws Error, naming the file.
/// hwloc can switch to libxml2, which takes more dialects of XML, only while no Topology exists.
std::string read_topology_file(const std::string& path);

/// Where two topologies part, such as {"the number of cores", "36", "32"}.
struct Difference {
    std::string subject;
    std::string first;
    std::string second;
};

/// Compares structure, devices, memory and binding support. What only tells one node of a model from another
/// does not count: names, serial numbers, addresses, port states, and a little memory more or less.
std::optional<Difference> first_difference(const Topology& first, const Topology& second);
/// Whether two sizes of memory differ by no more than firmware and the kernel keep for themselves.
bool similar_memory(std::uint64_t first, std::uint64_t second);

/// Such as "32 KiB" or "62.8 GiB".
std::string size_text(std::uint64_t bytes);
/// A line for each object, indented as a tree, and then the binding support.
std::string tree_text(const Topology& topology);

} // namespace muster
