#include "program.hpp"

#include <muster/base/text.hpp>

#include <unistd.h>

namespace muster::shim {
namespace {

namespace fs = std::filesystem;

bool is_program(const fs::path& path) {
    std::error_code ignored;
    return fs::is_regular_file(path, ignored) && access(path.c_str(), X_OK) == 0;
}

} // namespace

std::optional<fs::path> find_program(const std::string& name, const fs::path& directory,
                                     std::string_view search_path) {
    if (name.find('/') == std::string::npos)
        for (const std::string_view place : split(search_path, ':'))
            if (const fs::path path = directory / place / name; is_program(path)) return path;
    return is_program(directory / name) ? std::optional((directory / name).lexically_normal()) : std::nullopt;
}

} // namespace muster::shim
