#pragma once

#include <filesystem>
#include <optional>
#include <vector>

namespace muster::shim {

/// Like Slurm and mpirun: in `search_path` if the name has no slash, and then in `directory`.
std::optional<std::filesystem::path>
find_program(const std::string& name, const std::filesystem::path& directory, std::string_view search_path);

/// The shared libraries that a 64-bit ELF program names itself. None for any other file.
std::vector<std::string> libraries_of(const std::filesystem::path& program);

} // namespace muster::shim
