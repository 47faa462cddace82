#pragma once

#include <string>

// A program's own variables reach muster-exec under other names. Arguments would show them in ps and sacct,
// and a name that starts with SLURM passes any --export.
namespace muster::planner {

constexpr std::string_view program_variable_prefix = "SLURM_MUSTERAPP";

inline std::string program_variable(std::size_t program, const std::string& name) {
    return std::string(program_variable_prefix) + std::to_string(program) + "_" + name;
}

} // namespace muster::planner
