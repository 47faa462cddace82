#include "unit_variables.hpp"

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
    // However wide the site's globs are, these describe the task that ran srun, not the tasks that it starts.
    const std::vector<std::string> personal = {"SLURM*", "_SLURM*", "PMI_*", "PMIX_SERVER_*", "MUSTER_*"};
    Environment forwarded;
    for (const auto& [name, value] : environment)
        if (matches(name, site.forward) && !matches(name, site.exclude) && !matches(name, personal))
            forwarded.emplace(name, value);
    for (const auto& key : key_variables({}))
        forwarded.erase(key.first);
    for (const char* name : unit_variables)
        if (lookup(environment, name) == lookup(environment, own_unit_variable)) forwarded.erase(name);
    return forwarded;
}

} // namespace muster
