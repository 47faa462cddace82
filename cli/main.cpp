#include "subcommand.hpp"

#include <muster/base/descriptor.hpp>
#include <muster/base/installation.hpp>

#include <CLI/CLI.hpp>
#include <unistd.h>

namespace muster::cli {
namespace {

constexpr int usage_status = 2;

void declare(CLI::App& app, const Argument& argument) {
    if (const auto* flag = std::get_if<bool*>(&argument.target)) {
        app.add_flag(argument.names, **flag, argument.help);
        return;
    }
    const auto* list = std::get_if<std::vector<std::string>*>(&argument.target);
    CLI::Option* option =
        list != nullptr
            ? app.add_option(argument.names, **list, argument.help)
            : app.add_option(argument.names, *std::get<std::string*>(argument.target), argument.help);
    if (option->nonpositional()) option->allow_extra_args(false);
    option->type_name(argument.value_name)->required(argument.required);
}

/// Parsing will point `chosen` at the subcommand that the user named.
void declare(CLI::App& parent, const std::vector<Subcommand>& subcommands, const Subcommand*& chosen) {
    parent.require_subcommand(0, 1);
    for (const Subcommand& subcommand : subcommands) {
        CLI::App& app = *parent.add_subcommand(subcommand.name, subcommand.help);
        for (const Argument& argument : subcommand.arguments)
            declare(app, argument);
        if (subcommand.run)
            app.callback([&chosen, &subcommand] { chosen = &subcommand; });
        else
            declare(app, subcommand.subcommands, chosen);
    }
}

int run(int argc, char** argv) {
    const std::vector<Subcommand> subcommands = {
        doctor_command(),
        inventory_command(),
        plan_command(),
        topo_command(),
    };
    const Subcommand* chosen = nullptr;
    CLI::App app("Looks at what Muster, the MPI launcher for Slurm, sees and would do.", "muster");
    app.set_version_flag("--version", "muster " + std::string(version()));
    declare(app, subcommands, chosen);
    try {
        app.parse(argc, argv);
    } catch (const CLI::Success& request) {
        return app.exit(request);
    } catch (const CLI::ParseError& error) {
        say(std::string(error.what()) + "; see --help");
        return usage_status;
    }
    if (chosen == nullptr) {
        write_all(STDERR_FILENO, app.help());
        return usage_status;
    }
    try {
        return chosen->run(parse_environment(environ));
    } catch (const std::exception& error) {
        say(error.what());
        return chosen->error_status;
    }
}

} // namespace
} // namespace muster::cli

int main(int argc, char** argv) try {
    return muster::cli::run(argc, argv);
} catch (const std::exception& error) {
    muster::say(error.what());
    return 1;
}
