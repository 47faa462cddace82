#include "build_config.hpp"

#include <muster/base/installation.hpp>

#include <dlfcn.h>

#include <filesystem>

namespace muster {
namespace {

namespace fs = std::filesystem;

fs::path configured_directory(Installation::Part part) {
    if (part == Installation::Part::command) return MUSTER_BINDIR;
    return part == Installation::Part::helper ? MUSTER_HELPERDIR : MUSTER_PLUGINDIR;
}

/// The shared object that this code was linked into.
fs::path own_library() {
    Dl_info library{};
    dladdr(reinterpret_cast<void*>(&own_library), &library);
    return library.dli_fname;
}

} // namespace

std::string_view version() {
    return MUSTER_VERSION;
}

Installation::Installation(Part self)
    : self_(self),
      own_directory_(fs::canonical(self == Part::plugin ? own_library() : "/proc/self/exe").parent_path()) {}

std::string Installation::path(Part part, std::string_view name) const {
    const fs::path way = configured_directory(part).lexically_relative(configured_directory(self_));
    return (own_directory_ / way / name).lexically_normal();
}

} // namespace muster
