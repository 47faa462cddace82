#pragma once

#include "findings.hpp"

#include <muster/base/environment.hpp>
#include <muster/base/site.hpp>

// The checks that run as steps of the caller's job.
namespace muster::cli::doctor {

/// Is set for a doctor that another has started on a node.
inline constexpr const char* task_variable = "MUSTER_DOCTOR_TASK";

/// Runs the doctor on every node, and then a PMIx client under Muster. Like faults are reported together.
void check_allocation(Findings& findings, const Site& site, const Environment& environment);

/// What the doctor on a node prints for check_allocation().
std::string task_report(const std::string& node, const Findings& findings);

} // namespace muster::cli::doctor
