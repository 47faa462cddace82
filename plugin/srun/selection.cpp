#include "selection.hpp"

#include <muster/base/text.hpp>

#include <unistd.h>

#include <algorithm>

namespace muster::plugin {
namespace {

constexpr const char* type_variable = "SLURM_MPI_TYPE";

/// From one run of srun to the next: the indexes of words that serve=pmix must leave alone, or "all".
constexpr const char* exempt_variable = "SLURM_MUSTER_EXEMPT";

bool names_pmix(std::string_view type) {
    return type == "pmix" || type.starts_with("pmix_v");
}

template <class T>
bool contains(const std::vector<T>& list, const T& item) {
    return std::find(list.begin(), list.end(), item) != list.end();
}

} // namespace

Selection::Selection(const CommandLine& command_line, bool serve_pmix)
    : original_environment_(parse_environment(environ)), inherited_(take_inherited_options()),
      default_type_(lookup(original_environment_, type_variable).value_or(default_mpi_type())) {
    if (const auto exempt = lookup(original_environment_, exempt_variable)) {
        for (const std::string_view word : split(*exempt, ','))
            exempt_.emplace_back(word);
        unsetenv(exempt_variable);
        original_environment_.erase(exempt_variable);
    }
    if (serve_pmix && !contains<std::string>(exempt_, "all")) withdraw_pmix(command_line);
}

void Selection::withdraw_pmix(const CommandLine& command_line) {
    for (const CommandLine::Value& value : command_line.values_of("--mpi")) {
        if (!names_pmix(value.text) || command_line.follows_dashes(value.word) ||
            contains(exempt_, std::to_string(value.word)))
            continue;
        CommandLine::disguise(value.word,
                              command_line.words()[value.word] == value.text ? "none" : "--mpi=none");
        withdrawn_.push_back(value.word);
    }
    if (names_pmix(default_type_)) {
        setenv(type_variable, "none", 1);
        default_withdrawn_ = true;
    }
}

/// A withdrawn word may turn out to be the program's own argument, and --muster=off wants the real plugin.
void Selection::check_withdrawals(const CommandLine& command_line, bool cancelled) {
    std::vector<std::string> mistakes;
    for (const std::size_t word : withdrawn_)
        if (!command_line.is_option(word)) mistakes.push_back(std::to_string(word));
    if (cancelled && (default_withdrawn_ || !withdrawn_.empty())) mistakes = {"all"};
    if (mistakes.empty()) return;
    original_environment_[exempt_variable] = join(mistakes, ",");
    restart_srun(command_line.words(), original_environment_);
}

std::optional<Options> Selection::decide(const CommandLine& command_line) {
    const Options& own = given_options();
    const std::optional<std::string> explicit_type = command_line.option("--mpi");
    const bool served =
        explicit_type ? names_pmix(*explicit_type) && !withdrawn_.empty() : default_withdrawn_;
    const bool selected = served || explicit_type.value_or(default_type_) == "muster";

    Options options = own;
    if (!explicit_type || selected) options.insert(inherited_.begin(), inherited_.end());
    const std::string switched = lookup(options, "muster").value_or("");
    if (!switched.empty() && switched != "off")
        throw Error("--muster: \"{}\" is not a value that it takes; give none, or \"off\"", switched);
    // srun's own options win over an "off" from sbatch or salloc, but --mpi=pmix does not ask for Muster.
    const bool cancelled =
        switched == "off" && (own.contains("muster") || (own.empty() && explicit_type != "muster"));
    check_withdrawals(command_line, cancelled);

    const auto other =
        std::find_if(own.begin(), own.end(), [](const auto& o) { return o.first != "muster"; });
    if (cancelled && other != own.end())
        throw Error("--{} needs Muster, but --muster=off is given", other->first);
    if (cancelled || (!selected && options.empty())) return std::nullopt;
    if (explicit_type && !selected)
        throw Error("--{} needs Muster, but --mpi={} is given; drop one of them", own.begin()->first,
                    *explicit_type);
    if (!selected && default_type_ != "none") {
        original_environment_[type_variable] = "none";
        restart_srun(command_line.words(), original_environment_);
    }
    return options;
}

} // namespace muster::plugin
