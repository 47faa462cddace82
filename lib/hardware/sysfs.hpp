#pragma once

#include <string>
#include <vector>

// The kernel's small files. Hardware comes and goes, so one that is missing reads as empty.
namespace muster {

/// The first line.
std::string read_attribute(const std::string& path);
/// Sorted.
std::vector<std::string> list_directory(const std::string& path);

} // namespace muster
