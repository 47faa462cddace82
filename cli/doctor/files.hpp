#pragma once

#include "findings.hpp"

// Muster's installed files, and whether they fit this machine's Slurm and OpenPMIx.
namespace muster::cli::doctor {

/// `plugin` is as plugstack.conf names it; if it is empty, only the selector is checked.
void check_plugins(Findings& findings, const std::string& plugin);
void check_helpers(Findings& findings);

} // namespace muster::cli::doctor
