#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace muster {

/// The options, program and arguments of one application, and the line on which they begin.
struct AppCommand {
    std::uint32_t line = 0;
    std::vector<std::string> words;
};

/// Quotes and backslashes work as in a shell. Nothing is expanded. A bare ':' starts another command, as it
/// does for mpirun. Throws Error, naming the line.
std::vector<AppCommand> split_app_commands(std::string_view contents, const std::string& path);

} // namespace muster
