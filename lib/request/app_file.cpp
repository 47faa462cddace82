#include "app_file.hpp"

#include <muster/request/words.hpp>

#include <span>

namespace muster {
namespace {

/// Quotes and backslashes work as in a shell. Nothing is expanded. A bare ':' starts another command, as it
/// does for mpirun.
std::vector<std::vector<std::string>> split_commands(std::string_view line) {
    std::vector<std::vector<std::string>> commands(1);
    char open_quote = 0;
    bool in_word = false;
    for (std::size_t i = 0; i < line.size(); ++i) {
        if (open_quote == 0 && is_blank(line[i])) {
            in_word = false;
            continue;
        }
        const std::string_view rest = line.substr(i);
        if (!in_word && line[i] == ':' && (rest.size() == 1 || is_blank(rest[1]))) {
            commands.emplace_back();
            continue;
        }
        std::vector<std::string>& words = commands.back();
        if (!in_word &&
            (line[i] == '#' || (words.empty() && rest.starts_with("//")) || rest.starts_with("// ")))
            break;
        if (!std::exchange(in_word, true)) words.emplace_back();
        if (rest == "\\")
            throw Error("a line cannot be continued with a backslash; give each program one line");
        if (line[i] == '\\' &&
            (open_quote == 0 || (open_quote == '"' && (line[i + 1] == '"' || line[i + 1] == '\\'))))
            words.back() += line[++i];
        else if (open_quote == 0 ? line[i] == '"' || line[i] == '\'' : line[i] == open_quote)
            open_quote = open_quote == 0 ? line[i] : '\0';
        else
            words.back() += line[i];
    }
    if (open_quote != 0) throw Error("a quotation mark ({}) is never closed", open_quote);
    std::erase(commands, std::vector<std::string>{});
    return commands;
}

/// Takes the next word, and those that blanks around an '=' or after a ',' cut off from it. The value of
/// a variable may be empty or end in anything, so that is not continued.
std::string take_word(std::span<const std::string>& words, bool is_variable = false) {
    std::string word;
    do {
        word += words.front();
        words = words.subspan(1);
    } while (!words.empty() && (words.front().starts_with('=') ||
                                (word.ends_with('=') && (!is_variable || words.data()[-1] == "=")) ||
                                (word.ends_with(',') && !is_variable)));
    return word;
}

std::string_view canonical_name(std::string_view written, std::string_view lower) {
    constexpr std::pair<std::string_view, std::string_view> aliases[] = {
        {"np", "n"},       {"c", "n"},
        {"ntasks", "n"},   {"h", "host"},
        {"hosts", "host"}, {"machinefile", "hostfile"},
        {"wd", "wdir"},    {"cpu-list", "cpu-set"}};
    if (written.starts_with("N") && lower == "n") return "npernode";
    for (const auto& alias : aliases)
        if (alias.first == lower) return alias.second;
    return lower;
}

void export_variable(Program& program, const std::string& setting, const Environment& environment) {
    const auto sign = setting.find('=');
    const std::string name = setting.substr(0, sign);
    const auto value = sign == std::string::npos ? lookup(environment, name) : setting.substr(sign + 1);
    if (name.empty() || !value)
        throw Error("-x {} names no variable that is set; write NAME=VALUE", quote(setting));
    program.environment[name] = *value;
}

void take_option(AppLine& line, std::span<const std::string>& words, const Environment& environment) {
    const std::string option = take_word(words);
    const std::string_view written = std::string_view(option).substr(option.starts_with("--") ? 2 : 1);
    const auto setting = split_setting(written);
    const std::string_view name = canonical_name(written, setting.first);
    const auto value = [&] {
        if (!setting.second && words.empty()) throw Error("{} needs a value", quote(option));
        return setting.second ? std::string(*setting.second) : take_word(words, name == "x");
    };
    std::string* text = name == "app" || name == "rankfile" ? nullptr : text_of_option(line.texts, name);
    if (name == "npernode") text = &line.texts.policy.map_by;
    if (name == "host") {
        line.texts.host += "," + value();
    } else if ((text != nullptr && !text->empty()) || (name == "n" && line.program.count)) {
        throw Error("{} repeats or contradicts an earlier option of the line; keep one", quote(option));
    } else if (text != nullptr) {
        *text = name == "npernode" ? formatted("ppr:{}:node", parse_count(value(), "rank count")) : value();
    } else if (name == "n") {
        line.program.count = parse_count(value(), "rank count");
    } else if (name == "wdir") {
        line.program.directory = value();
    } else if (name == "x") {
        export_variable(line.program, value(), environment);
    } else if (name == "oversubscribe" || name == "use-hwthread-cpus") {
        line.qualifiers += name == "oversubscribe" ? ":OVERSUBSCRIBE" : ":HWTCPUS";
    } else {
        throw Error(
            "the option {} is unknown; a line takes -n, -N, --host, --hostfile, --map-by, --rank-by, --bind-to, "
            "--cpu-set, --oversubscribe, --use-hwthread-cpus, --wdir and -x",
            quote(option));
    }
}

AppLine parse_command(std::span<const std::string> words, const Environment& environment) {
    AppLine line;
    while (!words.empty() && words.front().starts_with('-') && words.front() != "--")
        take_option(line, words, environment);
    if (!words.empty() && words.front() == "--") words = words.subspan(1);
    if (words.empty()) throw Error("the line names no program; write it after the options");
    line.program.argv.assign(words.begin(), words.end());
    return line;
}

} // namespace

std::vector<AppLine> parse_app_file(std::string_view contents, const std::string& path,
                                    const Environment& environment) {
    std::vector<AppLine> lines;
    for_each_line(contents, path, [&](std::string_view text, std::uint32_t number) {
        const auto origin = [&] { return formatted("{}:{}: ", path, number); };
        citing(origin, [&] {
            for (const auto& words : split_commands(text))
                lines.emplace_back(parse_command(words, environment)).program.origin = origin();
        });
    });
    if (lines.empty())
        throw Error(R"({}: the file names no program; write lines such as "-n 4 ./solver")", path);
    return lines;
}

} // namespace muster
