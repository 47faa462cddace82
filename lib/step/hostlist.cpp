#include <muster/base/error.hpp>
#include <muster/base/text.hpp>
#include <muster/step/hostlist.hpp>
#include <muster/step/ids.hpp>

#include <algorithm>
#include <cctype>

namespace muster {
namespace {

constexpr std::size_t max_name_length = 255;
constexpr std::size_t max_digits = 18;

struct NumberRange {
    std::uint64_t first = 0;
    std::uint64_t last = 0;
    std::size_t width = 0; ///< Shorter numbers are padded with zeros.
};

/// Literal text, and the bracket that follows it, if any.
struct Segment {
    std::string_view text;
    std::vector<NumberRange> ranges;
};

std::string padded(std::uint64_t value, std::size_t width) {
    const std::string digits = std::to_string(value);
    return std::string(width - std::min(width, digits.size()), '0') + digits;
}

NumberRange parse_range(std::string_view range, std::string_view item) {
    const auto ends = split(range, '-');
    const auto first = parse_number<std::uint64_t>(ends.front());
    const auto last = parse_number<std::uint64_t>(ends.back());
    if (ends.size() > 2 || !first || !last || *first > *last || ends.back().size() > max_digits)
        throw Error(R"("{}" has the bad range "{}"; write rising numbers, as in n[1-4,7])", item, range);
    return {*first, *last, ends.front().size()};
}

std::vector<Segment> parse_item(std::string_view item) {
    std::vector<Segment> segments;
    std::size_t length = 0;
    for (std::string_view rest = item; !rest.empty();) {
        const auto open = rest.find('[');
        const auto close = rest.find(']');
        if (close < open || (open != std::string_view::npos && close == std::string_view::npos))
            throw Error(R"("{}" has an unmatched bracket; write ranges as in n[1-4,7])", item);
        Segment& segment = segments.emplace_back(Segment{rest.substr(0, open), {}});
        std::size_t width = 0;
        if (open != std::string_view::npos)
            for (const auto range : split(rest.substr(open + 1, close - open - 1), ','))
                width = std::max(width, segment.ranges.emplace_back(parse_range(range, item)).width);
        length += segment.text.size() + width;
        rest.remove_prefix(open == std::string_view::npos ? rest.size() : close + 1);
    }
    if (length > max_name_length)
        throw Error(R"("{:.40}..." is too long for a host name, which has at most {} characters)", item,
                    max_name_length);
    return segments;
}

/// Stops counting just above max_nodes, so that it cannot overflow.
std::uint64_t count_names(const std::vector<Segment>& segments) {
    constexpr std::uint64_t too_many = max_nodes + 1;
    std::uint64_t product = 1;
    for (const Segment& segment : segments) {
        std::uint64_t sum = segment.ranges.empty() ? 1 : 0;
        for (const NumberRange& range : segment.ranges)
            sum = std::min(sum + range.last - range.first + 1, too_many);
        product = std::min(product * sum, too_many);
    }
    return product;
}

void append_names(std::vector<std::string>& names, std::string prefix, std::span<const Segment> segments) {
    if (!segments.empty()) prefix += segments.front().text;
    if (segments.empty() || segments.front().ranges.empty()) {
        names.push_back(std::move(prefix));
        return;
    }
    for (const NumberRange& range : segments.front().ranges)
        for (std::uint64_t value = range.first; value <= range.last; ++value)
            append_names(names, prefix + padded(value, range.width), segments.subspan(1));
}

/// What is left of `name` without the number that ends it.
std::string_view stem_of(std::string_view name) {
    const std::size_t stem = name.find_last_not_of("0123456789") + 1;
    return name.size() - stem > max_digits ? name : name.substr(0, stem);
}

/// Such as "1-4,7", for names that are a stem of `stem` characters and a number.
std::string fold_numbers(std::span<const std::string> names, std::size_t stem) {
    std::string text;
    for (std::size_t first = 0, end = 0; first < names.size(); first = end) {
        const std::string digits = names[first].substr(stem);
        std::uint64_t value = std::stoull(digits);
        for (++end; end < names.size() && names[end].substr(stem) == padded(++value, digits.size());)
            ++end;
        text.append(first == 0 ? "" : ",").append(digits);
        if (end - first > 1) text.append("-").append(names[end - 1], stem);
    }
    return text;
}

} // namespace

std::vector<std::string_view> hostlist_items(std::string_view list) {
    std::vector<std::string_view> items;
    bool in_brackets = false;
    for (std::size_t start = 0, i = 0; i <= list.size(); ++i) {
        if (i < list.size()) {
            if (list[i] == '[' || list[i] == ']') in_brackets = list[i] == '[';
            if (in_brackets || (list[i] != ',' && std::isspace(static_cast<unsigned char>(list[i])) == 0))
                continue;
        }
        if (i > start) items.push_back(list.substr(start, i - start));
        start = i + 1;
    }
    return items;
}

std::vector<std::string> expand_hostlist(std::string_view list) {
    std::vector<std::vector<Segment>> items;
    std::uint64_t total = 0;
    for (const std::string_view item : hostlist_items(list)) {
        total += count_names(items.emplace_back(parse_item(item)));
        if (total > max_nodes)
            throw Error(R"("{}" takes the list past the limit of {} nodes)", item, max_nodes);
    }
    std::vector<std::string> names;
    names.reserve(total);
    for (const auto& segments : items)
        append_names(names, "", segments);
    return names;
}

std::string fold_hostlist(std::span<const std::string> names) {
    std::string list;
    for (std::size_t first = 0, end = 0; first < names.size(); first = end) {
        const std::string_view stem = stem_of(names[first]);
        const auto is_numbered = [&](const std::string& name) {
            return name != stem && stem_of(name) == stem;
        };
        for (++end; end < names.size() && is_numbered(names[first]) && is_numbered(names[end]);)
            ++end;
        list.append(first == 0 ? "" : ",");
        if (end - first == 1)
            list += names[first];
        else
            list += formatted("{}[{}]", stem, fold_numbers(names.subspan(first, end - first), stem.size()));
    }
    return list;
}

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
