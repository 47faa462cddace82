#include "plugstack.hpp"

#include "../../planner/slurm_queries.hpp"

#include <muster/base/descriptor.hpp>
#include <muster/base/error.hpp>
#include <muster/base/installation.hpp>
#include <muster/base/text.hpp>

#include <glob.h>

#include <algorithm>
#include <array>
#include <filesystem>

namespace muster::cli::doctor {
namespace {

using namespace planner;
namespace fs = std::filesystem;

constexpr const char* subject = "plugstack";
constexpr std::size_t max_file_size = 1U << 20U;
constexpr int max_include_depth = 16;

/// They move a task into its container, where task 0 could no longer start the shim.
constexpr std::array container_plugins = {"pyxis", "shifter", "singularity", "apptainer", "sarus"};

struct Line {
    std::string place; ///< FILE:NUMBER
    std::string kind;
    std::string plugin;
    std::vector<std::string> arguments;
};

/// A carriage return is part of a word, as it is to Slurm.
std::vector<std::string> words_of(std::string_view line) {
    std::vector<std::string> words;
    for (const std::string_view piece : split(line.substr(0, line.find('#')), ' '))
        for (const std::string_view word : split(piece, '\t'))
            if (!word.empty()) words.emplace_back(word);
    return words;
}

std::vector<std::string> matching_files(const fs::path& pattern) {
    glob_t matches{};
    glob(pattern.c_str(), 0, nullptr, &matches);
    std::vector<std::string> files(matches.gl_pathv, matches.gl_pathv + matches.gl_pathc);
    globfree(&matches);
    return files;
}

void read_lines(const fs::path& file, int depth, std::vector<Line>& lines) {
    if (depth > max_include_depth) throw Error("{} includes itself", file.string());
    if (!fs::exists(file)) return;
    const std::string contents = read_file(file, max_file_size);
    for (int number = 0; const std::string_view text : split(contents, '\n')) {
        ++number;
        const std::vector<std::string> words = words_of(text);
        if (words.size() < 2) continue;
        if (words[0] == "include") {
            for (const std::string& included : matching_files(file.parent_path() / words[1]))
                read_lines(included, depth + 1, lines);
        } else {
            lines.push_back({formatted("{}:{}", file.string(), number),
                             words[0],
                             words[1],
                             {words.begin() + 2, words.end()}});
        }
    }
}

bool names_file(const Line& line, std::string_view part) {
    return fs::path(line.plugin).filename().string().find(part) != std::string::npos;
}

bool is_muster(const Line& line) {
    return fs::path(line.plugin).filename().string().starts_with("muster.so");
}

bool is_container_plugin(const Line& line) {
    return std::any_of(container_plugins.begin(), container_plugins.end(),
                       [&](const char* name) { return names_file(line, name); });
}

void check_line(Findings& findings, const std::vector<Line>& lines, std::vector<Line>::const_iterator line) {
    const auto fault = [&](const Line& at, const std::string& text, std::string remedy) {
        findings.push_back({subject, at.place + ": " + text, std::move(remedy)});
    };
    if (line->kind == "optional")
        fault(*line, "muster.so is optional, so Slurm would go on in silence if it could not be loaded",
              "change \"optional\" to \"required\"");
    else if (line->kind != "required")
        fault(*line, "Slurm ignores this line", "begin it with the word \"required\", in plain ASCII");
    if (const auto container = std::find_if(lines.begin(), line, is_container_plugin); container != line)
        fault(*line, formatted("muster.so comes after the container plugin {}", container->plugin),
              formatted("list it before {}; included files are read in the order of their names",
                        container->place));
    if (const auto second = std::find_if(line + 1, lines.end(), is_muster); second != lines.end())
        fault(*second, "muster.so is listed a second time", "keep either this line or " + line->place);
}

} // namespace

PluginLine check_plugstack(Findings& findings) {
    const std::size_t earlier = findings.size();
    const std::string file = plugstack_file();
    std::vector<Line> lines;
    try {
        read_lines(file, 0, lines);
    } catch (const std::exception& error) {
        findings.push_back({subject, error.what(), "fix the file, and let every user read it"});
        return {};
    }
    const auto line = std::find_if(lines.cbegin(), lines.cend(), is_muster);
    if (line == lines.cend()) {
        const std::string plugin =
            Installation(Installation::Part::command).path(Installation::Part::plugin, "muster.so");
        findings.push_back({subject, formatted("{} does not load muster.so", file),
                            formatted("add the line \"required {}\", and restart slurmd", plugin)});
        return {};
    }
    if (line->plugin.ends_with('\r') ||
        (!line->arguments.empty() && line->arguments.back().ends_with('\r'))) {
        findings.push_back({subject,
                            line->place + ": the line ends in a carriage return, which Slurm takes as text",
                            "save the file with Unix line ends"});
        return {};
    }
    check_line(findings, lines, line);

    PluginLine result{line->plugin};
    try {
        result.site = parse_site(line->arguments);
    } catch (const Error& error) {
        findings.push_back({subject, error.what(), "fix " + line->place + "; muster(8) lists the arguments"});
    }
    if (findings.size() == earlier)
        findings.push_back(
            {subject, formatted("{} loads muster.so with {}", line->place,
                                line->arguments.empty() ? "no arguments" : join(line->arguments, " "))});
    return result;
}

} // namespace muster::cli::doctor
