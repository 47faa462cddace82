#pragma once

#include <muster/base/installation.hpp>
#include <muster/placement/placer.hpp>

// Sources of hardware. Each owns what it returns, and learns about a node once.
namespace muster::planner {

/// Asks the nodes of the job with a probe step, whose srun starts from `environment`.
HardwareSource probed_hardware(const JobRecord& job, Environment environment,
                               const Installation& installation);

/// Takes every node to be the whole of an XML file's machine. %n in `path` is the node's name.
HardwareSource hardware_from_files(const std::string& path);

} // namespace muster::planner
