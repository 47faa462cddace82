#pragma once

#include "findings.hpp"

#include <muster/base/environment.hpp>
#include <muster/base/site.hpp>

// What a step needs of the machine that this runs on.
namespace muster::cli::doctor {

/// What both srun's machine and a node need.
void check_kernel_and_ports(Findings& findings, const Site& site);

/// What only a node needs. `node` is its name in Slurm, or empty if this machine only stands in for one.
void check_node(Findings& findings, const Site& site, const std::string& node,
                const Environment& environment);

} // namespace muster::cli::doctor
