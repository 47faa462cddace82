#pragma once

#include <muster/environment.hpp>
#include <muster/installation.hpp>

namespace muster::plugin {

/// Of one of the programs that the plugin starts, such as "muster-shim".
inline std::string helper_path(std::string_view name) {
    return Installation(Installation::Part::plugin).path(Installation::Part::helper, name);
}

/// The user's LD_LIBRARY_PATH and LD_PRELOAD are meant for the tasks, and could swap a helper's libraries.
inline Environment without_loader_variables(Environment environment) {
    std::erase_if(environment, [](const auto& variable) { return variable.first.starts_with("LD_"); });
    return environment;
}

} // namespace muster::plugin
