#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace muster {

/// Variables by name. A program captures its own once, and passes them on as a value.
using Environment = std::map<std::string, std::string>;

/// From a null-terminated array of "NAME=VALUE", such as `environ`. The array itself may be null.
Environment parse_environment(const char* const* entries);
std::vector<std::string> environment_entries(const Environment& environment);
std::optional<std::string> lookup(const Environment& environment, const std::string& name);

} // namespace muster
