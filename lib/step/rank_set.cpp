#include <muster/base/error.hpp>
#include <muster/step/rank_set.hpp>

#include <algorithm>

namespace muster {
namespace {

std::vector<RankSet::Range> single_ranges(std::span<const Rank> ranks) {
    std::vector<RankSet::Range> ranges;
    ranges.reserve(ranks.size());
    for (const Rank rank : ranks)
        ranges.push_back({number(rank), 1});
    return ranges;
}

} // namespace

RankSet::RankSet(Rank first, std::uint32_t count) : RankSet(std::vector<Range>{{number(first), count}}) {}

RankSet::RankSet(std::span<const Rank> ranks) : RankSet(single_ranges(ranks)) {}

RankSet::RankSet(std::vector<Range> ranges) {
    std::sort(ranges.begin(), ranges.end());
    for (const Range& range : ranges) {
        if (range.count == 0) continue;
        if (empty() || range.first > limit())
            ranges_.push_back(range);
        else
            ranges_.back().count = std::max(limit(), range.first + range.count) - ranges_.back().first;
    }
}

std::uint32_t RankSet::size() const {
    std::uint32_t total = 0;
    for (const Range& range : ranges_)
        total += range.count;
    return total;
}

bool RankSet::contains(Rank rank) const {
    const auto range = std::partition_point(ranges_.begin(), ranges_.end(), [&](const Range& earlier) {
        return earlier.first + earlier.count <= number(rank);
    });
    return range != ranges_.end() && range->first <= number(rank);
}

std::optional<std::uint32_t> RankSet::position_of(Rank rank) const {
    std::uint32_t below = 0;
    for (const Range& range : ranges_) {
        if (number(rank) < range.first) break;
        if (number(rank) - range.first < range.count) return below + number(rank) - range.first;
        below += range.count;
    }
    return std::nullopt;
}

std::uint32_t RankSet::limit() const {
    return empty() ? 0 : ranges_.back().first + ranges_.back().count;
}

std::vector<Rank> RankSet::expand() const {
    std::vector<Rank> ranks;
    ranks.reserve(size());
    for (const Range& range : ranges_)
        for (std::uint32_t i = 0; i < range.count; ++i)
            ranks.push_back(Rank{range.first + i});
    return ranks;
}

std::string RankSet::text() const {
    std::string text;
    for (const Range& range : ranges_) {
        text += formatted("{}{}", text.empty() ? "" : ",", range.first);
        if (range.count > 1) text += formatted("-{}", range.first + range.count - 1);
    }
    return text;
}

void RankSet::validate() const {
    std::uint64_t lowest_allowed = 0;
    for (const Range& range : ranges_) {
        const std::uint64_t end = std::uint64_t{range.first} + range.count;
        if (range.count == 0 || range.first < lowest_allowed || end > max_ranks)
            throw Error("a set of ranks is out of order or out of range");
        lowest_allowed = end + 1;
    }
}

} // namespace muster
