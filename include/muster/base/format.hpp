#pragma once

#include <fmt/core.h>

#include <string>

// {fmt}, compiled once. Its shared library would pull the shared C++ runtime into every srun and slurmstepd,
// and its header-only mode takes ten times as long over each file that formats anything.
namespace muster {

std::string format_arguments(fmt::string_view format, fmt::format_args arguments);

/// As fmt::format.
template <class... Args>
std::string formatted(fmt::format_string<Args...> format, Args&&... args) {
    return format_arguments(format, fmt::make_format_args(args...));
}

} // namespace muster
