#pragma once

#include "findings.hpp"

#include <muster/base/site.hpp>

namespace muster::cli::doctor {

/// What Muster's line in plugstack.conf says, as far as it can be read.
struct PluginLine {
    std::string plugin; ///< Empty if there is no such line.
    Site site;
};

/// Reads plugstack.conf and its includes as Slurm does, and checks Muster's line.
PluginLine check_plugstack(Findings& findings);

} // namespace muster::cli::doctor
