#pragma once

#include <filesystem>
#include <optional>

namespace muster::shim {

/// Like Slurm and mpirun: in `search_path` if the name has no slash, and then in `directory`.
std::optional<std::filesystem::path>
find_program(const std::string& name, const std::filesystem::path& directory, std::string_view search_path);

} // namespace muster::shim
