// Slurm's host lists.
#include "target.hpp"

#include <muster/step/hostlist.hpp>

namespace muster::fuzz {

void exercise(std::string_view input) {
    const std::vector<std::string> names = expand_hostlist(input);
    constexpr std::size_t quick_to_fold = 1000;
    if (names.size() <= quick_to_fold) require(expand_hostlist(fold_hostlist(names)) == names);
}

std::vector<std::string> examples() {
    return {"login,rack[1-2]n[01-04,20]-ib", "n[9-10] n08,n9"};
}

} // namespace muster::fuzz
