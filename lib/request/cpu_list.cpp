#include <muster/base/text.hpp>
#include <muster/request/cpu_list.hpp>
#include <muster/request/words.hpp>

namespace muster {
namespace {

CpuGroup parse_group(std::string_view text) {
    const bool names_package = text.starts_with('s') || text.starts_with('p');
    const auto parts = split(text.substr(names_package ? 1 : 0), ':');
    if (parts.size() > 2) throw Error("separate packages with ';', as in 0:1;1:0-1");
    CpuGroup group;
    if (names_package || parts.size() == 2) {
        group.package = parse_number<std::uint32_t>(parts.front());
        if (!group.package) throw Error("{} is not a package's number, as in 1:0-3", quote(parts.front()));
    }
    const bool has_cpus = parts.size() == 2 || !names_package;
    if (has_cpus && parts.back() != "*") group.cpus = parse_index_ranges(parts.back());
    return group;
}

} // namespace

std::vector<IndexRange> parse_index_ranges(std::string_view text) {
    std::vector<IndexRange> ranges;
    for (const std::string_view range : split(text, ',')) {
        const auto ends = split(range, '-');
        const auto first = parse_number<std::uint32_t>(ends.front());
        const auto last = parse_number<std::uint32_t>(ends.back());
        if (ends.size() > 2 || !first || !last || *first > *last)
            throw Error("{} is not a CPU's number or a rising range, as in 0-3,8", quote(range));
        ranges.push_back({*first, *last});
    }
    return ranges;
}

std::vector<CpuGroup> parse_cpu_list(std::string_view text) {
    const std::string lower = lower_case(text);
    std::vector<CpuGroup> groups;
    for (const std::string_view group : split(lower, ';'))
        groups.push_back(parse_group(group));
    return groups;
}

} // namespace muster
