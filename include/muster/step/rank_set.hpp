#pragma once

#include <muster/base/fields.hpp>
#include <muster/step/ids.hpp>

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace muster {

/// A set of ranks, kept as sorted ranges: equal sets have equal encodings, and a whole step is small.
class RankSet {
public:
    struct Range {
        std::uint32_t first = 0;
        std::uint32_t count = 0;
        auto operator<=>(const Range&) const = default;
        MUSTER_FIELDS(first, count)
    };

    RankSet() = default;
    RankSet(Rank first, std::uint32_t count);
    /// In any order; repeats count once.
    explicit RankSet(std::span<const Rank> ranks);
    explicit RankSet(std::vector<Range> ranges);

    [[nodiscard]] bool empty() const { return ranges_.empty(); }
    [[nodiscard]] std::uint32_t size() const;
    [[nodiscard]] bool contains(Rank rank) const;
    /// How many members are below `rank`, if it is a member.
    [[nodiscard]] std::optional<std::uint32_t> position_of(Rank rank) const;
    /// The lowest member. The set must not be empty.
    [[nodiscard]] Rank front() const { return Rank{ranges_.front().first}; }
    /// One more than the highest member; 0 if there is none.
    [[nodiscard]] std::uint32_t limit() const;
    [[nodiscard]] const std::vector<Range>& ranges() const { return ranges_; }
    [[nodiscard]] std::vector<Rank> expand() const;
    /// Such as "0-3,8".
    [[nodiscard]] std::string text() const;

    auto operator<=>(const RankSet&) const = default;
    MUSTER_FIELDS(ranges_)
    void validate() const;

private:
    std::vector<Range> ranges_;
};

} // namespace muster
