#include "keywords.hpp"

#include <muster/base/text.hpp>
#include <muster/request/policy.hpp>
#include <muster/request/words.hpp>

#include <algorithm>

namespace muster {
namespace {

constexpr std::array<std::string_view, 8> level_names = {"node",    "package", "numa", "l3cache",
                                                         "l2cache", "l1cache", "core", "hwthread"};

} // namespace

std::string_view match_keyword(std::string_view word, const std::vector<std::string_view>& keywords,
                               std::string_view what) {
    const std::string lower = lower_case(word);
    std::vector<std::string_view> matches;
    for (const std::string_view keyword : keywords) {
        if (keyword == lower) return keyword;
        const bool is_socket = keyword == "package" && std::string_view("socket").starts_with(lower);
        if (!lower.empty() && (keyword.starts_with(lower) || is_socket)) matches.push_back(keyword);
    }
    if (matches.size() == 1) return matches.front();
    const auto& choices = matches.empty() ? keywords : matches;
    throw Error("the {} {} is {}; write one of {}", what, quote(word),
                matches.empty() ? "unknown" : "ambiguous", join({choices.begin(), choices.end()}, ", "));
}

std::vector<std::string_view> objects_and(std::initializer_list<std::string_view> others) {
    std::vector<std::string_view> keywords(level_names.begin() + 1, level_names.end());
    keywords.insert(keywords.end(), others);
    return keywords;
}

std::optional<Level> level_named(std::string_view keyword) {
    const auto* name = std::find(level_names.begin(), level_names.end(), keyword);
    if (name == level_names.end()) return std::nullopt;
    return static_cast<Level>(name - level_names.begin());
}

std::string_view level_name(Level level) {
    return level_names.at(number(level));
}

std::vector<std::string> policy_words(std::string_view text) {
    std::vector<std::string> words(1);
    for (std::size_t i = 0; i < text.size(); ++i) {
        const bool before_digit =
            i + 1 < text.size() && std::isdigit(static_cast<unsigned char>(text[i + 1])) != 0;
        if (text[i] == ':' || (text[i] == ',' && !before_digit))
            words.emplace_back();
        else
            words.back() += text[i];
    }
    return words;
}

} // namespace muster
