#include "app_file.hpp"

#include "app_words.hpp"

#include <muster/base/text.hpp>
#include <muster/request/words.hpp>

#include <span>

namespace muster {
namespace {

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

void export_variable(Environment& exported, const std::string& setting, const Environment& environment) {
    const auto sign = setting.find('=');
    const std::string name = setting.substr(0, sign);
    const auto value = sign == std::string::npos ? lookup(environment, name) : setting.substr(sign + 1);
    if (name.empty() || !value)
        throw Error("-x {} names no variable that is set; write NAME=VALUE", quote(setting));
    exported[name] = *value;
}

/// Hydra's form, NAME VALUE or NAME=VALUE.
std::string take_assignment(std::span<const std::string>& words, const std::string& option) {
    const std::size_t count = !words.empty() && words.front().find('=') != std::string::npos ? 1 : 2;
    if (words.size() < count) throw Error("{} needs a name and a value", quote(option));
    std::string assignment = count == 1 ? words[0] : words[0] + "=" + words[1];
    words = words.subspan(count);
    return assignment;
}

/// `common` receives the variables that are meant for every line.
void take_option(AppLine& line, std::span<const std::string>& words, const Environment& environment,
                 Environment& common) {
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
        export_variable(line.program.environment, value(), environment);
    } else if (name == "env" || name == "genv") {
        export_variable(name == "env" ? line.program.environment : common, take_assignment(words, option),
                        environment);
    } else if (name == "envlist" || name == "genvlist") {
        for (const std::string list = value(); const std::string_view variable : split(list, ','))
            if (const auto set = environment.find(std::string(variable)); set != environment.end())
                (name == "envlist" ? line.program.environment : common).insert(*set);
    } else if (name == "oversubscribe" || name == "use-hwthread-cpus") {
        line.qualifiers += name == "oversubscribe" ? ":OVERSUBSCRIBE" : ":HWTCPUS";
    } else {
        throw Error(
            "the option {} is unknown; a line takes -n, -N, --host, --hostfile, --map-by, --rank-by, --bind-to, "
            "--cpu-set, --oversubscribe, --use-hwthread-cpus, --wdir, -x, -env, -genv, -envlist and -genvlist",
            quote(option));
    }
}

AppLine parse_command(std::span<const std::string> words, const Environment& environment,
                      Environment& common) {
    AppLine line;
    while (!words.empty() && words.front().starts_with('-') && words.front() != "--")
        take_option(line, words, environment, common);
    if (!words.empty() && words.front() == "--") words = words.subspan(1);
    if (words.empty()) throw Error("the line names no program; write it after the options");
    line.program.argv.assign(words.begin(), words.end());
    return line;
}

} // namespace

std::vector<AppLine> parse_app_file(std::string_view contents, const std::string& path,
                                    const Environment& environment) {
    std::vector<AppLine> lines;
    Environment common;
    for (const AppCommand& command : split_app_commands(contents, path)) {
        const auto origin = [&] { return formatted("{}:{}: ", path, command.line); };
        lines.push_back(citing(origin, [&] { return parse_command(command.words, environment, common); }));
        lines.back().program.origin = origin();
    }
    for (AppLine& line : lines)
        line.program.environment.insert(common.begin(), common.end());
    if (lines.empty())
        throw Error(R"({}: the file names no program; write lines such as "-n 4 ./solver")", path);
    return lines;
}

} // namespace muster
