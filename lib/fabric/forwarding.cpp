#include <muster/fabric_key.hpp>
#include <muster/forwarding.hpp>

#include <fnmatch.h>

#include <algorithm>

namespace muster {
namespace {

bool matches(const std::string& name, const std::vector<std::string>& globs) {
    return std::any_of(globs.begin(), globs.end(),
                       [&](const std::string& glob) { return fnmatch(glob.c_str(), name.c_str(), 0) == 0; });
}

} // namespace

Environment forwarded_variables(const Environment& environment, const Site& site) {
    const Environment keys = key_variables({});
    Environment forwarded;
    for (const auto& [name, value] : environment)
        if (matches(name, site.forward) && !matches(name, site.exclude) && !keys.contains(name))
            forwarded.emplace(name, value);
    return forwarded;
}

} // namespace muster
