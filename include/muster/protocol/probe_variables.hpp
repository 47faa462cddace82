#pragma once

// Only the plugin on a node knows the site's arguments there, so it hands the probe the one that it needs.
namespace muster {

/// Set in a probe step.
inline constexpr const char* probe_variable = "MUSTER_PROBE";
/// The plugin's answer: the value of topology=.
inline constexpr const char* probe_topology_variable = "MUSTER_PROBE_TOPOLOGY";

} // namespace muster
