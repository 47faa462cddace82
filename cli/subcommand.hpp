#pragma once

#include <muster/base/environment.hpp>

#include <functional>
#include <variant>

namespace muster::cli {

/// An option or operand, and the variable that receives it. A bool is a flag; a vector may be repeated.
struct Argument {
    std::string names; ///< "-n,--ntasks" is an option, and "FILE" an operand.
    std::variant<bool*, std::string*, std::vector<std::string>*> target;
    std::string help;
    std::string value_name; ///< For an option's help, such as "LIST".
    bool required = false;
};

/// A word after `muster`. It is plain data, so that only main.cpp pays for compiling CLI11.
struct Subcommand {
    std::string name;
    std::string help;
    std::vector<Argument> arguments;
    /// Returns the exit status, or throws Error. It owns the arguments' targets.
    std::function<int(const Environment&)> run;
    std::vector<Subcommand> subcommands; ///< Instead of `arguments` and `run`.
    int error_status = 1;                ///< The exit status after an Error. Bad usage gives 2.
};

Subcommand doctor_command();
Subcommand inventory_command();
Subcommand plan_command();
Subcommand topo_command();

} // namespace muster::cli
