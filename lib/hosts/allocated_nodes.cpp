#include <muster/allocated_nodes.hpp>
#include <muster/text.hpp>

namespace muster {

std::vector<std::uint32_t> expand_counts(std::string_view text) {
    std::vector<std::uint32_t> counts;
    for (const std::string_view run : split(text, ',')) {
        const auto mark = run.ends_with(')') ? run.find("(x") : std::string_view::npos;
        const auto count = parse_number<std::uint32_t>(run.substr(0, mark));
        const auto repeats = mark == std::string_view::npos
                                 ? 1
                                 : parse_number<std::uint32_t>(run.substr(mark + 2, run.size() - mark - 3));
        if (!count || !repeats || counts.size() + *repeats > max_nodes) return {};
        counts.insert(counts.end(), *repeats, *count);
    }
    return counts;
}

} // namespace muster
