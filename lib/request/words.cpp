#include <muster/base/text.hpp>
#include <muster/request/words.hpp>
#include <muster/step/ids.hpp>

#include <algorithm>
#include <cctype>

namespace muster {
namespace {

/// `open_comment` carries a /* comment from one line to the next.
std::string without_comments(std::string_view line, bool& open_comment) {
    std::string text;
    for (std::size_t i = 0; i < line.size(); ++i) {
        const std::string_view pair = line.substr(i, 2);
        if (pair == (open_comment ? "*/" : "/*")) {
            open_comment = !open_comment;
            text += ' ';
            ++i;
        } else if (!open_comment) {
            if (line[i] == '#' || pair == "//") break;
            text += line[i];
        }
    }
    return text;
}

std::vector<std::string> split_words(std::string_view text) {
    const auto joins = [](char character) {
        return std::string_view("=:;,").find(character) != std::string::npos;
    };
    std::vector<std::string> words;
    bool after_blank = false;
    for (const char character : text) {
        if (!is_blank(character)) {
            if (words.empty() || (after_blank && !joins(character) && !joins(words.back().back())))
                words.emplace_back();
            words.back() += character;
        }
        after_blank = is_blank(character);
    }
    return words;
}

} // namespace

void for_each_line(std::string_view contents, const std::string& path,
                   const std::function<void(std::string_view, std::uint32_t)>& use) {
    constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
    if (contents.find('\0') != std::string_view::npos)
        throw Error("{}: this is not UTF-8 text; if it is UTF-16, save it again as UTF-8", path);
    for (std::uint32_t number = 1; !contents.empty(); ++number) {
        // Files that were joined with cat have one in the middle.
        if (contents.starts_with(byte_order_mark)) contents.remove_prefix(byte_order_mark.size());
        const auto* end =
            std::find_if(contents.begin(), contents.end(), [](char c) { return c == '\n' || c == '\r'; });
        const std::string_view line(contents.begin(), end);
        use(line, number);
        contents.remove_prefix(line.size());
        if (!contents.empty()) contents.remove_prefix(contents.starts_with("\r\n") ? 2 : 1);
    }
}

void for_each_line_of_words(std::string_view contents, const std::string& path,
                            const std::function<void(const std::vector<std::string>&, std::uint32_t)>& use) {
    bool open_comment = false;
    std::uint32_t comment_line = 0;
    for_each_line(contents, path, [&](std::string_view line, std::uint32_t number) {
        if (!open_comment) comment_line = number;
        const auto words = split_words(without_comments(line, open_comment));
        if (!words.empty())
            citing([&] { return formatted("{}:{}: ", path, number); }, [&] { use(words, number); });
    });
    if (open_comment)
        throw Error("{}:{}: the comment that /* opens is never closed with */", path, comment_line);
}

bool is_blank(char character) {
    return std::isspace(static_cast<unsigned char>(character)) != 0;
}

std::string lower_case(std::string_view text) {
    std::string lower(text);
    for (char& character : lower)
        character = static_cast<char>(std::tolower(static_cast<unsigned char>(character)));
    return lower;
}

std::string quote(std::string_view text) {
    constexpr std::size_t longest = 80;
    std::string quoted = "\"";
    for (const unsigned char byte : text.substr(0, longest))
        quoted +=
            std::isprint(byte) != 0 ? std::string(1, static_cast<char>(byte)) : formatted("\\x{:02x}", byte);
    return quoted + (text.size() > longest ? "...\"" : "\"");
}

std::pair<std::string, std::optional<std::string_view>> split_setting(std::string_view word) {
    const auto sign = word.find('=');
    if (sign == std::string_view::npos) return {lower_case(word), std::nullopt};
    return {lower_case(word.substr(0, sign)), word.substr(sign + 1)};
}

std::uint32_t parse_count(std::string_view text, std::string_view what) {
    const auto count = parse_number<std::uint32_t>(text);
    if (!count || *count == 0 || *count > max_ranks)
        throw Error("the {} {} is not a number from 1 to {}", what, quote(text), max_ranks);
    return *count;
}

} // namespace muster
