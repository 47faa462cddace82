#pragma once

#include <muster/step/layout.hpp>

namespace muster {

/// The applications of an `srun --multi-prog` file for `tasks` tasks, in the file's order. As in Slurm, a
/// task belongs to the first line that names it. Lines that get no task are left out. Throws Error if a
/// task has no line.
std::vector<Application> parse_multi_prog(std::string_view text, std::uint32_t tasks);

/// The file that gives Slurm these applications, word for word. Throws Error for what it cannot hold.
std::string multi_prog_text(const std::vector<Application>& applications);

} // namespace muster
