// muster-exec: the command of a step that has several programs. It becomes the one of its own rank.
//
//     muster-exec ranks=4 directory=/work arg=./solver arg=-v ranks=1 arg=./writer
//
// Slurm's --multi-prog limits a line's length, rewrites '%' and has no directories or variables.
#include "programs.hpp"

#include <muster/base/descriptor.hpp>
#include <muster/base/error.hpp>
#include <muster/base/process.hpp>
#include <muster/base/text.hpp>

#include <unistd.h>

#include <filesystem>
#include <span>

namespace muster::planner {
namespace {

/// As in a shell.
constexpr int not_found_status = 127;

struct OwnProgram {
    std::size_t index = 0;
    std::string directory;
    std::vector<std::string> argv;
};

OwnProgram program_of(std::uint32_t rank, std::span<char*> words) {
    OwnProgram program;
    std::uint64_t end = 0;
    for (const std::string_view word : words) {
        const std::string_view value = word.substr(word.find('=') + 1);
        if (word.starts_with("ranks=")) {
            if (rank < end) break;
            program = {.index = end == 0 ? 0 : program.index + 1};
            end += parse_number<std::uint32_t>(value).value_or(0);
        }
        if (word.starts_with("directory=")) program.directory = value;
        if (word.starts_with("arg=")) program.argv.emplace_back(value);
    }
    if (rank >= end || program.argv.empty())
        throw Error("muster-exec is srun's helper, and has no program for rank {}", rank);
    return program;
}

[[noreturn]] void become_own_program(std::span<char*> words) {
    const Environment environment = parse_environment(environ);
    const std::string rank = lookup(environment, "SLURM_PROCID").value_or("");
    const OwnProgram program = program_of(parse_number<std::uint32_t>(rank).value_or(0), words);
    const std::string own_prefix = program_variable(program.index, "");
    for (const auto& [name, value] : environment) {
        if (name.starts_with(program_variable_prefix)) unsetenv(name.c_str());
        if (name.starts_with(own_prefix)) setenv(name.substr(own_prefix.size()).c_str(), value.c_str(), 1);
    }
    if (!program.directory.empty()) {
        if (chdir(program.directory.c_str()) != 0)
            throw system_failure("rank {} cannot enter {}", rank, program.directory);
        setenv("PWD", std::filesystem::current_path().c_str(), 1);
    }
    const std::string& file = program.argv.front();
    execvp(file.c_str(), exec_array(program.argv).data());
    // srun and mpirun also look in the working directory.
    if (errno == ENOENT && file.find('/') == std::string::npos)
        execv(file.c_str(), exec_array(program.argv).data());
    throw system_failure("rank {} cannot run {}", rank, file);
}

} // namespace
} // namespace muster::planner

int main(int count, char** words) try {
    muster::planner::become_own_program({words + 1, words + count});
} catch (const std::exception& error) {
    muster::say(error.what());
    return muster::planner::not_found_status;
}
