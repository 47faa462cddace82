#include "command_line.hpp"

#include <muster/base/error.hpp>
#include <muster/base/process.hpp>
#include <muster/base/text.hpp>
#include <muster/step/hostlist.hpp>

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <set>

namespace muster::plugin {
namespace {

std::span<char*> process_arguments;

// glibc hands main's arguments to every library's constructors. SPANK has no way to see them.
__attribute__((constructor)) void note_arguments(int count, char** arguments) {
    process_arguments = {arguments, arguments + count};
}

} // namespace

CommandLine::CommandLine() : words_(process_arguments.begin(), process_arguments.end()) {}

void CommandLine::add_part(int options_read) {
    // Slurm reads a component once for each of its groups.
    if (repeats_ > 0) {
        --repeats_;
        return;
    }
    // Slurm reads each component as a command line of its own, with the colon as its first word.
    const std::size_t base = parts_.empty() ? 0 : parts_.back().end;
    const std::size_t command = std::min(base + options_read, words_.size());
    const auto colon = std::find(words_.begin() + static_cast<std::ptrdiff_t>(command), words_.end(), ":");
    parts_.push_back({base + 1, command, static_cast<std::size_t>(colon - words_.begin())});
    const std::vector<std::uint32_t> groups = groups_of(parts_.size() - 1);
    repeats_ = groups.empty() ? 0 : groups.size() - 1;
}

std::vector<std::uint32_t> CommandLine::groups_of(std::size_t part) const {
    const std::string list = option("--het-group", part).value_or("");
    std::set<std::uint32_t> groups;
    for (const std::string& name : expand_hostlist(list.empty() ? "" : "g[" + list + "]"))
        groups.insert(parse_number<std::uint32_t>(name.substr(1)).value_or(0));
    return {groups.begin(), groups.end()};
}

bool CommandLine::complete() const {
    return repeats_ == 0 && !parts_.empty() && parts_.back().end + 1 >= words_.size();
}

std::vector<std::string> CommandLine::command_of(std::size_t part) const {
    while (part + 1 < parts_.size() && parts_[part].first_of_command == parts_[part].end)
        ++part;
    return {words_.data() + parts_.at(part).first_of_command, words_.data() + parts_.at(part).end};
}

bool CommandLine::is_option(std::size_t word) const {
    return std::any_of(parts_.begin(), parts_.end(), [&](const Part& part) {
        return word >= part.first_option && word < part.first_of_command;
    });
}

bool CommandLine::follows_dashes(std::size_t word) const {
    while (word > 0 && words_[word] != "--" && words_[word] != ":")
        --word;
    return words_[word] == "--";
}

std::vector<CommandLine::Value> CommandLine::values_of(std::string_view name) const {
    // getopt takes any abbreviation that is unique.
    const auto is_name = [&](std::string_view word) {
        return word == name || (name == "--mpi" && word == "--mp");
    };
    std::vector<Value> values;
    for (std::size_t word = 1; word < words_.size(); ++word) {
        const std::size_t equals = words_[word].find('=');
        if (is_name(words_[word - 1]))
            values.push_back({word, words_[word]});
        else if (equals != std::string::npos && is_name(words_[word].substr(0, equals)))
            values.push_back({word, words_[word].substr(equals + 1)});
    }
    return values;
}

std::optional<std::string> CommandLine::option(std::string_view name, std::optional<std::size_t> part) const {
    std::optional<std::string> last;
    for (const Value& value : values_of(name)) {
        const bool in_part =
            !part || (value.word >= parts_[*part].first_option && value.word < parts_[*part].end);
        if (in_part && is_option(value.word)) last = value.text;
    }
    return last;
}

bool CommandLine::has_switch(std::size_t part, std::string_view name, std::string_view shortest) const {
    return std::any_of(
        words_.data() + parts_.at(part).first_option, words_.data() + parts_.at(part).first_of_command,
        [&](const std::string& word) { return word.starts_with(shortest) && name.starts_with(word); });
}

void CommandLine::disguise(std::size_t word, const char* text) {
    process_arguments[word] = const_cast<char*>(text);
}

void restart_srun(const std::vector<std::string>& words, const Environment& environment) {
    const std::vector<std::string> entries = environment_entries(environment);
    // By its real path, or the process would be named "exe".
    const std::filesystem::path srun = std::filesystem::read_symlink("/proc/self/exe");
    execve(srun.c_str(), exec_array(words).data(), exec_array(entries).data());
    throw system_failure("cannot run {} again", srun.string());
}

} // namespace muster::plugin
