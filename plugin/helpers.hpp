#pragma once

#include <muster/base/installation.hpp>

namespace muster::plugin {

/// Of one of the programs that the plugin starts, such as "muster-shim".
inline std::string helper_path(std::string_view name) {
    return Installation(Installation::Part::plugin).path(Installation::Part::helper, name);
}

} // namespace muster::plugin
