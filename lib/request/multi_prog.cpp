#include <muster/base/error.hpp>
#include <muster/base/text.hpp>
#include <muster/request/multi_prog.hpp>

#include <algorithm>

namespace muster {
namespace {

using Words = std::vector<std::string>;

/// Slurm's rules: a backslash escapes one character or continues the line, and single quotes group.
std::vector<Words> lines_of_words(std::string_view text) {
    std::vector<Words> lines(1);
    bool in_word = false;
    bool quoted = false;
    const auto word = [&]() -> std::string& {
        return std::exchange(in_word, true) ? lines.back().back() : lines.back().emplace_back();
    };
    for (std::size_t i = 0; i < text.size(); ++i) {
        const char c = text[i];
        if (c == '#' && lines.back().empty()) {
            i = std::min(text.find('\n', i), text.size());
        } else if (text.substr(i, 2) == "\\\n") {
            ++i;
        } else if (c == '\n') {
            lines.emplace_back();
            in_word = quoted = false;
        } else if (c == '\'') {
            word();
            quoted = !quoted;
        } else if (!quoted && c == '\\' && i + 1 < text.size()) {
            word() += text[++i];
        } else if (!quoted && std::isspace(static_cast<unsigned char>(c)) != 0) {
            in_word = false;
        } else {
            word() += c;
        }
    }
    std::erase(lines, Words{});
    return lines;
}

/// Takes the tasks that `list` names and no earlier line has taken.
RankSet claim(std::string_view list, std::vector<bool>& taken) {
    std::vector<Rank> ranks;
    for (const std::string_view item : split(list, ',')) {
        const auto ends = split(item, '-');
        const auto first = item == "*" ? 0 : parse_number<std::uint32_t>(ends.front());
        const auto last = item == "*" ? max_ranks : parse_number<std::uint32_t>(ends.back());
        if (!first || !last) throw Error("--multi-prog: \"{}\" is not a list of tasks", list);
        for (std::uint32_t task = *first; task <= *last && task < taken.size(); ++task) {
            if (!taken[task]) ranks.push_back(Rank{task});
            taken[task] = true;
        }
    }
    return RankSet(ranks);
}

} // namespace

std::vector<Application> parse_multi_prog(std::string_view text, std::uint32_t tasks) {
    std::vector<Application> applications;
    std::vector<bool> taken(tasks);
    for (const Words& line : lines_of_words(text))
        if (RankSet ranks = claim(line.front(), taken); !ranks.empty())
            applications.push_back({.ranks = std::move(ranks), .argv = {line.begin() + 1, line.end()}});
    if (const auto missing = std::find(taken.begin(), taken.end(), false); missing != taken.end())
        throw Error("--multi-prog: no line names task {}", missing - taken.begin());
    return applications;
}

std::string multi_prog_text(const std::vector<Application>& applications) {
    constexpr std::size_t max_words = 127;
    std::string text;
    for (const Application& application : applications) {
        const std::string& program = application.argv.front();
        if (application.argv.size() > max_words)
            throw Error(
                "{} has {} arguments, and Slurm takes {} in a step of several programs; put them in a script",
                program, application.argv.size() - 1, max_words - 1);
        text += application.ranks.text();
        for (const std::string& word : application.argv) {
            if (word.find('\n') != std::string::npos)
                throw Error(
                    "an argument of {} has a line break, which Slurm cannot pass in a step of several programs",
                    program);
            text += " '";
            for (const char character : word)
                text += character == '\'' ? std::string("'\\''") : std::string(1, character);
            text += '\'';
        }
        text += '\n';
    }
    return text;
}

} // namespace muster
