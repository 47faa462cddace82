#include "spawn_request.hpp"

#include "tasks/program.hpp"

#include <muster/base/error.hpp>
#include <muster/step/task_variables.hpp>

namespace muster::shim {
namespace {

namespace fs = std::filesystem;

void complete(SpawnApplication& application, const Environment& of_step) {
    const fs::path directory = fs::current_path() / application.directory;
    if (std::error_code ignored; !fs::is_directory(directory, ignored))
        throw Error("there is no directory {}", directory.string());
    application.environment = for_spawned_tasks(std::move(application.environment));
    const std::string search_path =
        lookup(application.environment, "PATH").value_or(lookup(of_step, "PATH").value_or(""));
    // The parent's node stands in for the children's: srun's may not have the program at all.
    std::string& name = application.argv.at(0);
    auto program = find_program(name, directory, search_path);
    if (!program) program = find_program(name, fs::current_path(), "");
    if (!program)
        throw Error("there is no program \"{}\" in PATH or in {}", name,
                    directory.lexically_normal().string());
    name = *program;
    application.directory = directory.lexically_normal();
    if (!application.hostfile.empty()) application.hostfile = fs::absolute(application.hostfile);
}

} // namespace

void spawn(Node& node, Spawn request, std::function<void(const StepDescription*)> answered) {
    try {
        if (request.applications.empty()) throw Error("no program is named");
        for (SpawnApplication& application : request.applications)
            complete(application, node.context().environment);
    } catch (const std::runtime_error& error) {
        const std::string line = formatted("muster: spawn: {} on node {}", error.what(), node.context().host);
        return node.coordinator().ask(Log{.text = line, .topic = line},
                                      [answered](const Answer& /*accepted*/) { answered(nullptr); });
    }
    node.coordinator().ask(std::move(request), [&node, answered = std::move(answered)](const Answer& answer) {
        if (answer.steps.empty()) return answered(nullptr);
        node.steps().add(answer.steps.front());
        answered(&answer.steps.front());
    });
}

} // namespace muster::shim
