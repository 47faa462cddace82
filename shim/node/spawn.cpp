#include "spawn.hpp"

#include <muster/error.hpp>
#include <muster/text.hpp>

#include <unistd.h>

#include <filesystem>

namespace muster::shim {
namespace {

namespace fs = std::filesystem;

bool is_program(const fs::path& path) {
    std::error_code ignored;
    return fs::is_regular_file(path, ignored) && access(path.c_str(), X_OK) == 0;
}

/// Like mpirun, in PATH and then in the working directory. The parent's node stands in for the children's:
/// srun's may not have the program at all.
std::string find_program(const std::string& name, const fs::path& directory, const std::string& search_path) {
    if (name.find('/') == std::string::npos)
        for (const std::string_view place : split(search_path, ':'))
            if (const fs::path path = directory / place / name; is_program(path)) return path;
    for (const fs::path& place : {directory, fs::current_path()})
        if (is_program(place / name)) return (place / name).lexically_normal();
    throw Error("there is no program \"{}\" in {}{}", name,
                name.find('/') == std::string::npos ? "PATH or in " : "", directory.string());
}

/// A client may pass on its whole environment, in which these describe its own step.
bool describes_parent(const std::string& name) {
    return name.starts_with("SLURM") || name.starts_with("PMI_") ||
           (name.starts_with("PMIX_") && !name.starts_with("PMIX_MCA_"));
}

void complete(SpawnApplication& application, const Environment& of_step) {
    const fs::path directory = fs::current_path() / application.directory;
    if (std::error_code ignored; !fs::is_directory(directory, ignored))
        throw Error("there is no directory {}", directory.string());
    std::erase_if(application.environment,
                  [](const auto& variable) { return describes_parent(variable.first); });
    const std::string search_path =
        lookup(application.environment, "PATH").value_or(lookup(of_step, "PATH").value_or(""));
    application.argv.at(0) = find_program(application.argv.at(0), directory, search_path);
    application.directory = directory.lexically_normal();
    if (!application.hostfile.empty()) application.hostfile = fs::absolute(application.hostfile);
}

} // namespace

void spawn(Node& node, Spawn request, std::function<void(const StepDescription*)> answered) {
    try {
        if (request.applications.empty()) throw Error("no program is named");
        for (SpawnApplication& application : request.applications)
            complete(application, node.situation().environment);
    } catch (const std::runtime_error& error) {
        node.coordinator().send(
            Log{fmt::format("muster: spawn: {} on node {}", error.what(), node.situation().host)});
        return answered(nullptr);
    }
    node.coordinator().ask(std::move(request), [&node, answered = std::move(answered)](const Answer& answer) {
        if (answer.steps.empty()) return answered(nullptr);
        node.exchange().learn(answer.steps.front());
        answered(&answer.steps.front());
    });
}

} // namespace muster::shim
