#pragma once

#include <muster/hardware/topology.hpp>

// The topology of the node that this code runs on. Root records it when slurmd starts, so that no step pays
// for discovery, or for checking the site's file.
namespace muster {

inline constexpr const char* record_directory = "/run/muster";

struct NodeTopology {
    Topology topology;
    std::string packed; ///< Kept, because packing takes longer than loading.
    std::string origin; ///< For people: a file's path, or "discovery".
};

/// The file that the site's topology= names for `node`. Empty if `pattern` is.
std::string topology_file(std::string pattern, const std::string& node);

/// The topology in `file`, or this machine's own if that is empty. It comes from the record if only root can
/// have written that, in this boot, and neither the hardware nor the file has changed since. Throws Error.
NodeTopology load_node_topology(const std::string& file);

/// Writes the record for `file`, unless it is current. For root, which hands the work with hwloc to a child
/// without privileges. Throws Error.
void record_node_topology(const std::string& file);

} // namespace muster
