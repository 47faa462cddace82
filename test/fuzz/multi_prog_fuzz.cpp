// The file of srun --multi-prog.
#include "target.hpp"

#include <muster/request/multi_prog.hpp>

namespace muster::fuzz {

void exercise(std::string_view input) {
    constexpr std::uint32_t tasks = 8;
    std::uint32_t claimed = 0;
    for (const Application& application : parse_multi_prog(input, tasks))
        claimed += application.ranks.size();
    require(claimed == tasks);
}

std::vector<std::string> examples() {
    return {"# comment\n0,2-3 a 'b c' \\\n d\\ e\n* f %t\n"};
}

} // namespace muster::fuzz
