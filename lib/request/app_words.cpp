#include "app_words.hpp"

#include <muster/request/words.hpp>

#include <algorithm>
#include <utility>

namespace muster {
namespace {

class Splitter {
public:
    /// Takes the line's words, and says whether a backslash continues it.
    bool read(std::string_view line, std::uint32_t number) {
        for (std::size_t i = 0; i < line.size(); ++i) {
            const std::string_view rest = line.substr(i);
            if (line[i] == '\\' && std::all_of(rest.begin() + 1, rest.end(), is_blank)) return true;
            if (open_quote_ == 0 && is_blank(line[i])) {
                in_word_ = false;
            } else if (!in_word_ && line[i] == ':' && (rest.size() == 1 || is_blank(rest[1]))) {
                in_command_ = false;
            } else if (!in_word_ && starts_comment(rest)) {
                break;
            } else if (starts_escape(rest)) {
                word(number) += line[++i];
            } else if (open_quote_ == 0 ? line[i] == '"' || line[i] == '\'' : line[i] == open_quote_) {
                word(number);
                open_quote_ = open_quote_ == 0 ? line[i] : '\0';
            } else {
                word(number) += line[i];
            }
        }
        return false;
    }

    void end_line() {
        if (open_quote_ != 0) throw Error("a quotation mark ({}) is never closed", open_quote_);
        in_word_ = in_command_ = false;
    }

    std::vector<AppCommand> commands;

private:
    [[nodiscard]] bool starts_comment(std::string_view text) const {
        return text.starts_with('#') || text.starts_with(in_command_ ? "// " : "//");
    }

    [[nodiscard]] bool starts_escape(std::string_view text) const {
        return open_quote_ == 0 ? text.starts_with('\\')
                                : open_quote_ == '"' && text.size() > 1 && text[0] == '\\' &&
                                      std::string_view("\"\\$`").find(text[1]) != std::string_view::npos;
    }

    /// The one that is being read, or a new one.
    std::string& word(std::uint32_t line) {
        if (!std::exchange(in_command_, true)) commands.push_back({.line = line});
        if (!std::exchange(in_word_, true)) commands.back().words.emplace_back();
        return commands.back().words.back();
    }

    char open_quote_ = 0;
    bool in_word_ = false;
    bool in_command_ = false;
};

} // namespace

std::vector<AppCommand> split_app_commands(std::string_view contents, const std::string& path) {
    Splitter splitter;
    std::uint32_t last = 0;
    const auto end_line = [&] {
        citing([&] { return formatted("{}:{}: ", path, last); }, [&] { splitter.end_line(); });
    };
    for_each_line(contents, path, [&](std::string_view line, std::uint32_t number) {
        last = number;
        if (!splitter.read(line, number)) end_line();
    });
    end_line();
    return std::move(splitter.commands);
}

} // namespace muster
