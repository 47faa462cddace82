#pragma once

#include <muster/hardware/topology.hpp>

// Made-up hardware.
namespace machines {

/// Two packages, each with a NUMA node and four cores of two threads: CPUs 0-7 and 8-15.
inline constexpr const char* two_packages = "package:2 [numa(memory=64000000000)] l3:1 core:4 pu:2";

struct Adapter {
    std::string name;
    unsigned numa_node = 0; ///< It is attached beside this one.
    bool active = true;
    unsigned identity = 1; ///< Goes into its GUIDs and its LID.
};

std::string xml(const std::vector<Adapter>& adapters, const std::string& processors = two_packages);
muster::Topology with(const std::vector<Adapter>& adapters, const std::string& processors = two_packages);
/// Three packages of two CPUs, each a NUMA node. The last is nearer to the others than they are to each
/// other.
muster::Topology with_latencies(const std::vector<Adapter>& adapters);

/// two_packages, with a GPU beside each of these NUMA nodes.
muster::Topology with_gpus(const std::vector<unsigned>& numa_nodes);

/// `text` with `from`, which must occur, replaced everywhere.
std::string replaced(std::string text, const std::string& from, const std::string& to);

/// A directory that anybody can read, and that goes with its contents.
class Scratch {
public:
    Scratch();
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;
    ~Scratch();

    [[nodiscard]] const std::string& path() const { return path_; }
    /// Makes the directories on the way, and returns the file's path.
    std::string write(const std::string& name, std::string_view bytes) const; // NOLINT(*-nodiscard)

private:
    std::string path_ = "/tmp/muster-test.XXXXXX";
};

} // namespace machines
