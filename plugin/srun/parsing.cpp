#include "parsing.hpp"

#include "selection.hpp"
#include "slurm/srun_options.hpp"
#include "step_placement.hpp"

#include <muster/base/text.hpp>

#include <algorithm>

namespace muster::plugin {
namespace {

const Origin* srun_origin = nullptr;
bool has_no_command = false;
bool is_first_component = true;

/// srun insists on a command, except with --test-only.
void do_without_command() {
    if (!words_after_options().empty()) return;
    has_no_command = true;
    SrunOptions::current().set("test-only");
}

/// srun would compare them with its own options, warn, and cut those short.
void forget_counts_of_job() {
    const SrunOptions srun = SrunOptions::current();
    // Outside a job, they are the user's.
    if (!srun.is_given("jobid")) return;
    for (const char* name : {"nodes", "ntasks", "ntasks-per-node"})
        if (!srun.is_typed(name)) srun.reset(name);
}

/// The job's defaults may yet yield, so srun must come to the same step as without this.
void forget_surplus_nodes() {
    const SrunOptions srun = SrunOptions::current();
    const auto tasks = parse_number<std::uint32_t>(value_on_command_line("ntasks").value_or(""));
    const auto nodes = parse_number<std::uint32_t>(srun.value("nodes").value_or(""));
    if (tasks && nodes && *tasks < *nodes && !value_on_command_line("nodelist")) srun.reset("nodes");
}

void before_command_line() {
    if (!is_first_component) return restore_default_mpi_type();
    // salloc's shell would inherit the type.
    if (srun_origin->serve_pmix && !value_on_command_line("interactive")) forestall_pmix_plugin();
    if (placing_option(srun_origin->inherited)) forget_surplus_nodes();
    if (srun_origin->inherited.contains("app")) do_without_command();
}

void at_option(const std::string& name) noexcept try {
    if (name.empty()) return before_command_line();
    if (!is_first_component) return;
    if (placing_option({{name, ""}})) forget_counts_of_job();
    if (name == "app" || srun_origin->is_spawned) do_without_command();
} catch (const Error&) {
    // finish_parsing() meets the same Slurm, and only then is it known whether the step needs Muster.
}

} // namespace

void follow_parsing(spank_t spank, const Origin& origin) {
    srun_origin = &origin;
    register_options(spank, at_option);
    if (origin.serve_pmix || placing_option(origin.inherited)) listen_before_command_line();
}

void finish_parsing() {
    is_first_component = false;
    const SrunOptions srun = SrunOptions::current();
    if (has_no_command && !value_on_command_line("test-only")) srun.reset("test-only");
}

bool lacks_command() {
    return has_no_command;
}

bool is_heterogeneous() {
    const std::span<char*> rest = words_after_options();
    const std::string groups =
        value_on_command_line("het-group").value_or(value_on_command_line("pack-group").value_or(""));
    return groups.find_first_of(",-") != std::string::npos ||
           std::any_of(rest.begin(), rest.end(), [](std::string_view word) { return word == ":"; });
}

} // namespace muster::plugin
