#include "launch.hpp"

#include "coordinator_client.hpp"
#include "own_job.hpp"
#include "parsing.hpp"
#include "selection.hpp"
#include "step_layout.hpp"
#include "step_placement.hpp"

#include <muster/base/descriptor_table.h>
#include <muster/base/installation.hpp>
#include <muster/base/text.hpp>
#include <muster/protocol/codec.hpp>
#include <muster/step/hostlist.hpp>

#include <dlfcn.h>
#include <fcntl.h>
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
    Origin origin;
    std::optional<Options> options; ///< Set if the step uses Muster.
    std::string unusable;           ///< Why srun's options cannot be read.
    Site site;
    std::string universe;
    Placement placement;
    std::optional<CoordinatorClient> coordinator;
    bool has_joined = false;
};

/// Never destroyed: it is needed after the static destructors have run.
Launch* launch = nullptr;

/// Runs after every plugin's exit hook, having been registered before them.
void srun_exits(int slurm_status, void* /*unused*/) noexcept {
    int status = slurm_status;
    try {
        if (launch->has_joined) status = launch->coordinator->leave(slurm_status);
        release_own_job(status);
    } catch (const std::exception& error) {
        say(error.what());
        status = 1;
    }
    if (status == slurm_status) return;
    std::fflush(nullptr);
    _exit(status);
}

/// A closed one would be taken by the next socket.
void open_standard_streams() {
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; ++fd)
        if (fcntl(fd, F_GETFD) < 0) open("/dev/null", O_RDWR);
}

std::string universe_name(const Options& options) {
    const char* variable = std::getenv("MUSTER_UNIVERSE");
    std::string name = lookup(options, "universe").value_or(variable != nullptr ? variable : "");
    if (name.size() > max_universe_name || (name.empty() && options.contains("universe")))
        throw Error("--universe: \"{}\" must have 1 to {} characters", name, max_universe_name);
    return name;
}

void connect_to_coordinator(std::uint32_t job) {
    const char* parents = std::getenv(spawn_socket_variable);
    const std::string name = launch->universe.empty() ? ""
                                                      : formatted("muster:{:.24}:{}:{}:{}", cluster_name(),
                                                                  geteuid(), job, launch->universe);
    launch->coordinator.emplace(parents != nullptr ? parents : name, launch->site.ports);
}

void refuse_unworkable_options() {
    const SrunOptions srun = SrunOptions::current();
    if (srun.is_given("async"))
        throw Error(
            "--async leaves no srun to coordinate the ranks; put srun in the background with & instead");
    if (srun.is_given("wait-for-children"))
        throw Error(
            "--wait-for-children would wait for Muster's server, which waits for the tasks; use a wrapper that ends with `wait`");
    if (const auto option = placing_option(given_options()); option && is_heterogeneous())
        throw Error(
            "--{} cannot place a heterogeneous step, which Slurm lays out alone; use --app for several programs",
            *option);
}

void place() {
    std::optional<SpawnRequest> spawn;
    if (launch->origin.is_spawned) spawn = decode<SpawnRequest>(read_all(Descriptor(spawn_request_fd).get()));
    if (!spawn && (is_heterogeneous() || !placing_option(*launch->options))) return;
    launch->placement = place_step(given_options(), launch->origin.inherited, std::move(spawn), launch->site);
    if (lacks_command()) check_commands(launch->placement.layout.applications);
}

/// Whatever can be refused before the step exists.
void prepare_step() {
    open_standard_streams();
    reserve_descriptors_if_free(16384); // srun will hold a socket for each node.
    check_descriptor_limit(1);
    place();
    check_descriptor_limit(launch->placement.layout.ranks.node_count());
    if (is_heterogeneous()) return;
    // It starts while slurmctld makes the step. A job may wait for days, and no coordinator with it.
    if (const auto job = job_of_step()) connect_to_coordinator(*job);
}

std::string join_step(spank_t spank) {
    if (!launch->unusable.empty()) throw Error("{}", launch->unusable);
    const auto own_job = spank_item<std::uint32_t>(spank, S_JOB_ID);
    JoinRequest request{
        .version = std::string(version()),
        .step = spank_item<std::uint32_t>(spank, S_JOB_STEPID),
        .placement = std::move(launch->placement),
        .site = launch->site,
        .environment = parse_environment(environ),
        .slurm_directory = std::filesystem::read_symlink("/proc/self/exe").parent_path(),
        .kill_wait_seconds = kill_wait_seconds(),
    };
    const auto variable = [&](const char* name) { return lookup(request.environment, name).value_or(""); };
    // In a heterogeneous job, the variable has the leader's id.
    request.job = parse_number<std::uint32_t>(variable("SLURM_JOB_ID")).value_or(own_job);
    request.spawn_number = parse_number<std::uint32_t>(variable(spawn_number_variable));
    if (!launch->coordinator) connect_to_coordinator(request.job);

    const auto commands = SrunOptions::find_command(command_of(spank));
    if (lacks_command()) set_commands(request.placement.layout.applications, commands);
    adopt_layout(request.placement, load_step_layout(own_job, request.step, commands, request.environment));
    request.placement.binding.display_map = launch->options->contains("display-map");
    request.placement.binding.report_bindings |= launch->options->contains("report-bindings");
    const auto cpus = expand_counts(variable("SLURM_JOB_CPUS_PER_NODE"));
    request.slots =
        std::max(std::accumulate(cpus.begin(), cpus.end(), 0U), request.placement.layout.ranks.size());
    std::string plan = launch->coordinator->join(request);
    launch->has_joined = true;
    return plan;
}

bool selector_is_loaded() {
    void* selector = dlopen("mpi_muster.so", RTLD_LAZY | RTLD_NOLOAD);
    return selector != nullptr && dlclose(selector) == 0;
}

} // namespace

void srun_starts(spank_t spank, std::vector<std::string> site_arguments) {
    // Not parsed yet: a mistake in the other arguments must fail only the steps that use Muster.
    const bool serve_pmix = std::count(site_arguments.begin(), site_arguments.end(), "serve=pmix") > 0;
    launch =
        new Launch{std::move(site_arguments),
                   {serve_pmix, take_inherited_options(), std::getenv(spawn_number_variable) != nullptr}};
    follow_parsing(spank, launch->origin);
    on_exit(srun_exits, nullptr);
}

void srun_has_read_component() {
    try {
        finish_parsing();
    } catch (const Error& error) {
        launch->unusable = error.what();
    }
    if (!launch->unusable.empty()) {
        Options asked = given_options();
        asked.insert(launch->origin.inherited.begin(), launch->origin.inherited.end());
        if (!asked.empty() && lookup(asked, "muster") != "off") throw Error("{}", launch->unusable);
        return;
    }
    const SrunOptions srun = SrunOptions::current();
    // salloc starts its shell with this. The shell must keep the options that its sruns inherit.
    if (srun.is_given("interactive")) return pass_options_to_sruns(launch->origin.inherited);
    // The defaults are those of the job that the environment describes, and of no other.
    const char* described = std::getenv("SLURM_JOB_ID");
    if (!job_of_step() || described == nullptr || srun.value("jobid") != described)
        launch->origin.inherited.clear();

    const bool is_first = !launch->options;
    if (is_first) launch->options = select_muster(launch->origin.inherited, launch->origin.serve_pmix);
    if (lacks_command() && !launch->origin.is_spawned &&
        !(launch->options && launch->options->contains("app")) && !srun.is_given("test-only"))
        throw Error("srun has no command to run; the job's --app holds only for its own steps under Muster");
    if (!launch->options) return;

    for (const auto& [name, value] : given_options())
        (*launch->options)[name] = value;
    launch->site = parse_site(launch->site_arguments);
    if (!launch->site.ports) launch->site.ports = srun_port_range();
    launch->universe = universe_name(*launch->options);
    refuse_unworkable_options();
    switch_off_other_mpi_plugins();
    if (is_first) prepare_step();
}

void srun_has_step(spank_t spank) {
    if (!launch->options && (launch->unusable.empty() || !selector_is_loaded())) return;
    std::string plan(refused_plan);
    try {
        plan = join_step(spank);
    } catch (const std::exception& error) {
        // Only tasks that start and end give the step's CPUs back. An srun that exits now would leave them
        // held.
        say(error.what());
        launch->coordinator.reset();
    }
    send_plan(spank, plan);
}

} // namespace muster::plugin
