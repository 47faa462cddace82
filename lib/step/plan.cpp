#include <muster/base/error.hpp>
#include <muster/base/text.hpp>
#include <muster/step/plan.hpp>

namespace muster {

void StepDescription::validate() const {
    const std::uint32_t size = layout.ranks.size();
    std::uint64_t members = 0;
    std::vector<RankSet::Range> ranges;
    for (const Application& application : layout.applications) {
        if (application.ranks.empty()) throw Error("the plan has an application without ranks");
        members += application.ranks.size();
        ranges.insert(ranges.end(), application.ranks.ranges().begin(), application.ranks.ranges().end());
    }
    if (size == 0 || members != size || RankSet(std::move(ranges)) != RankSet(Rank{0}, size))
        throw Error("the plan's applications do not share out its {} ranks", size);
    if (!first_node_ranks.empty() && first_node_ranks.size() != layout.ranks.node_count())
        throw Error("the plan's node ranks do not match its {} nodes", layout.ranks.node_count());
}

std::string namespace_of(const Plan& plan, StepNumber step) {
    return formatted("{}@{}", plan.universe, number(step) + 1);
}

std::optional<StepNumber> step_of(const Plan& plan, std::string_view name) {
    const std::size_t at = name.rfind('@');
    if (at == std::string_view::npos || name.substr(0, at) != plan.universe) return std::nullopt;
    const auto ordinal = parse_number<std::uint32_t>(name.substr(at + 1));
    return ordinal && *ordinal > 0 ? std::optional(StepNumber{*ordinal - 1}) : std::nullopt;
}

} // namespace muster
