#include "launch.hpp"

#include "coordinator_client.hpp"
#include "selection.hpp"
#include "step_layout.hpp"
#include "step_placement.hpp"

#include <muster/base/descriptor_table.h>
#include <muster/base/installation.hpp>
#include <muster/base/text.hpp>
#include <muster/step/hostlist.hpp>

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <numeric>

namespace muster::plugin {
namespace {

constexpr std::size_t max_universe_name = 48;

struct Launch {
    std::vector<std::string> site_arguments;
    CommandLine command_line;
    std::optional<Selection> selection;
    std::optional<Placement> placement;
    std::optional<Options> options; ///< Set if the step uses Muster.
    Site site;
    std::string universe;
    std::optional<CoordinatorClient> coordinator;
};

/// Never destroyed: it is needed after the static destructors have run.
Launch* launch = nullptr;

/// Runs after every plugin's exit hook, having been registered before them.
void srun_exits(int slurm_status, void* /*unused*/) noexcept {
    if (!launch->coordinator) return;
    int status = 1;
    try {
        status = launch->coordinator->leave(slurm_status);
    } catch (const std::exception& error) {
        say(error.what());
    }
    if (status == slurm_status) return;
    std::fflush(nullptr);
    _exit(status);
}

std::string universe_name(const Options& options) {
    const char* variable = std::getenv("MUSTER_UNIVERSE");
    std::string name = lookup(options, "universe").value_or(variable != nullptr ? variable : "");
    if (name.size() > max_universe_name || (name.empty() && options.contains("universe")))
        throw Error("--universe: \"{}\" must have 1 to {} characters", name, max_universe_name);
    return name;
}

std::string coordinator_socket(const Environment& environment, std::uint32_t job) {
    if (auto parents = lookup(environment, spawn_socket_variable)) return std::move(*parents);
    if (launch->universe.empty()) return "";
    return formatted("muster:{:.24}:{}:{}:{}", cluster_name(), geteuid(), job, launch->universe);
}

} // namespace

void srun_starts(spank_t spank, std::vector<std::string> site_arguments) {
    register_options(spank);
    // salloc starts its shell with this. The shell must keep the options that its sruns inherit.
    if (const CommandLine line; line.words().size() > 1 && line.words()[1] == "--interactive") return;

    stand_in_for_app_file();

    // Not parsed yet: a mistake in the other arguments must fail only the steps that use Muster.
    const bool serve_pmix = std::count(site_arguments.begin(), site_arguments.end(), "serve=pmix") > 0;
    launch = new Launch{.site_arguments = std::move(site_arguments), .placement = take_placement()};
    launch->selection.emplace(launch->command_line, serve_pmix);
    on_exit(srun_exits, nullptr);
}

void srun_has_read_component() {
    if (launch == nullptr) return;
    CommandLine& line = launch->command_line;
    line.add_part(optind);
    if (!line.complete() || line.has_switch(0, "--interactive", "--interactive")) return;

    launch->options = launch->placement ? given_options() : launch->selection->decide(line);
    if (!launch->options) return;
    reserve_descriptors_if_free(16384); // srun will hold a socket for each node.
    launch->site = parse_site(launch->site_arguments);
    if (!launch->site.ports) launch->site.ports = srun_port_range();
    launch->universe = universe_name(*launch->options);
    if (line.has_switch(0, "--async", "--as"))
        throw Error(
            "--async leaves no srun to coordinate the ranks; put srun in the background with & instead");
    if (!launch->placement)
        place_if_asked(line, *launch->options, launch->site, launch->selection->environment_for_restart());
}

void srun_has_step(spank_t spank) {
    if (launch == nullptr || !launch->options) return;
    const auto own_job = spank_item<std::uint32_t>(spank, S_JOB_ID);
    JoinRequest request{
        .version = std::string(version()),
        .step = spank_item<std::uint32_t>(spank, S_JOB_STEPID),
        .placement = launch->placement.value_or(Placement{}),
        .site = launch->site,
        .environment = parse_environment(environ),
        .slurm_directory = std::filesystem::read_symlink("/proc/self/exe").parent_path(),
        .kill_wait_seconds = kill_wait_seconds(),
    };
    const auto variable = [&](const char* name) { return lookup(request.environment, name).value_or(""); };
    // In a heterogeneous job, the variable has the leader's id.
    request.job = parse_number<std::uint32_t>(variable("SLURM_JOB_ID")).value_or(own_job);
    request.spawn_number = parse_number<std::uint32_t>(variable(spawn_number_variable));

    // First, so that the coordinator starts while slurmctld answers.
    CoordinatorClient coordinator(coordinator_socket(request.environment, request.job));
    adopt_layout(request.placement, *launch->options,
                 load_step_layout(own_job, request.step, launch->command_line, request.environment));
    const auto cpus = expand_counts(variable("SLURM_JOB_CPUS_PER_NODE"));
    request.slots =
        std::max(std::accumulate(cpus.begin(), cpus.end(), 0U), request.placement.layout.ranks.size());
    send_plan(spank, coordinator.join(request));
    launch->coordinator = std::move(coordinator);
}

} // namespace muster::plugin
