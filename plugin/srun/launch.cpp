#include "launch.hpp"

#include "coordinator_client.hpp"
#include "own_job.hpp"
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
    bool serve_pmix = false;
    Options inherited;
    bool is_spawned = false;
    bool lacks_command = false; ///< Its programs are those of --app, or of a spawn.
    bool is_heterogeneous = false;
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

/// srun insists on a command, except with --test-only.
void do_without_command() {
    if (!words_after_options().empty()) return;
    launch->lacks_command = true;
    SrunOptions::current().set("test-only");
}

/// srun would compare them with its own options, warn, and cut those short.
void forget_counts_of_job() {
    const SrunOptions srun = SrunOptions::current();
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

/// Between srun's environment and its command line, and then at each of Muster's options there.
void srun_reads_option(const std::string& name) {
    try {
        if (launch->options) return name.empty() ? restore_default_mpi_type() : void();
        if (name.empty() && launch->serve_pmix && !value_on_command_line("interactive"))
            forestall_pmix_plugin();
        if (name.empty() && placing_option(launch->inherited)) forget_surplus_nodes();
        if (placing_option({{name, ""}})) forget_counts_of_job();
        if (name.empty() ? launch->inherited.contains("app") : name == "app" || launch->is_spawned)
            do_without_command();
    } catch (const Error& error) {
        launch->unusable = error.what();
    }
}

bool is_heterogeneous() {
    const std::span<char*> rest = words_after_options();
    const std::string groups =
        value_on_command_line("het-group").value_or(value_on_command_line("pack-group").value_or(""));
    return groups.find_first_of(",-") != std::string::npos ||
           std::any_of(rest.begin(), rest.end(), [](std::string_view word) { return word == ":"; });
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
    if (const auto option = placing_option(given_options()); option && launch->is_heterogeneous)
        throw Error(
            "--{} cannot place a heterogeneous step, which Slurm lays out alone; use --app for several programs",
            *option);
}

void place() {
    std::optional<SpawnRequest> spawn;
    if (launch->is_spawned) spawn = decode<SpawnRequest>(read_all(Descriptor(spawn_request_fd).get()));
    if (!spawn && (launch->is_heterogeneous || !placing_option(*launch->options))) return;
    launch->placement = place_step(given_options(), launch->inherited, std::move(spawn), launch->site);
    if (launch->lacks_command) check_commands(launch->placement.layout.applications);
}

/// Whatever can be refused before the step exists.
void prepare_step() {
    open_standard_streams();
    reserve_descriptors_if_free(16384); // srun will hold a socket for each node.
    check_descriptor_limit(1);
    place();
    check_descriptor_limit(launch->placement.layout.ranks.node_count());
    if (launch->is_heterogeneous) return;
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
    if (launch->lacks_command) set_commands(request.placement.layout.applications, commands);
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
    launch = new Launch{std::move(site_arguments), serve_pmix, take_inherited_options(),
                        std::getenv(spawn_number_variable) != nullptr};
    register_options(spank, srun_reads_option);
    if (serve_pmix || placing_option(launch->inherited)) listen_before_command_line();
    on_exit(srun_exits, nullptr);
}

void srun_has_read_component() {
    try {
        launch->is_heterogeneous = is_heterogeneous();
    } catch (const Error& error) {
        launch->unusable = error.what();
    }
    if (!launch->unusable.empty()) {
        Options asked = given_options();
        asked.insert(launch->inherited.begin(), launch->inherited.end());
        if (!asked.empty() && lookup(asked, "muster") != "off") throw Error("{}", launch->unusable);
        return;
    }
    const SrunOptions srun = SrunOptions::current();
    // salloc starts its shell with this. The shell must keep the options that its sruns inherit.
    if (srun.is_given("interactive")) return pass_options_to_sruns(launch->inherited);
    if (launch->lacks_command && !value_on_command_line("test-only")) srun.reset("test-only");
    if (!job_of_step() || srun.value("jobid") != lookup(parse_environment(environ), "SLURM_JOB_ID"))
        launch->inherited.clear();

    const bool is_first = !launch->options;
    if (is_first) launch->options = select_muster(launch->inherited, launch->serve_pmix);
    if (launch->lacks_command && !launch->is_spawned &&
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
