// The shim of one step on one node. Task 0 starts it, as the user; see <muster/handover.hpp>.
#include "node.hpp"
#include "pmi/pmi_service.hpp"
#include "pmix/pmix_service.hpp"
#include "tasks/directories.hpp"
#include "tasks/local_hardware.hpp"
#include "tasks/task_binding.hpp"

#include <muster/base/descriptor_table.h>
#include <muster/base/error.hpp>
#include <muster/base/installation.hpp>
#include <muster/base/tcp.hpp>
#include <muster/base/text.hpp>
#include <muster/base/unix_socket.hpp>

#include <malloc.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <future>

namespace muster::shim {
namespace {

using namespace std::chrono_literals;

constexpr rlim_t spare_descriptors = 32;

/// Nothing of this is ever destroyed: the library's thread uses it until the process exits.
struct Shim {
    NodeContext context;
    std::optional<CleanupList> cleanup;
    std::vector<Task> tasks;
    CpuSet cpus; ///< All that Slurm has given the tasks.
    std::optional<Hardware> hardware;
    Directories directories;
    std::optional<pmix::FrontEnd> pmix;
    std::optional<Node> node;
    std::optional<pmi::FrontEnd> pmi;
};

/// Takes the environment out of the libraries' sight. The user's settings are meant for the ranks.
void capture_environment(NodeContext& context, const char* host_variable) {
    context.environment = parse_environment(environ);
    context.host = lookup(context.environment, host_variable).value_or("");
    clearenv();
}

[[noreturn]] void exit_cleanly(const Shim& shim) {
    if (shim.cleanup) shim.cleanup->run();
    trace(shim.context, "the shim exits");
    send_packet(shim_control_fd, "-");
    _exit(0);
}

/// Each thread began on task 0's CPUs, where it would compete with that one rank.
void spread(const Shim& shim) {
    if (!shim.cpus.empty()) set_affinity(0, shim.cpus);
}

/// Everything that can fail before a task may run, with blocking calls on the main thread.
void prepare(Shim& shim, std::uint32_t task_count, const std::vector<std::string>& site_arguments) {
    const NodeContext& context = shim.context;
    shim.cleanup.emplace(shim_cleanup_fd);
    // Each task has a socket and a handle here, and its client three more. The rest are for links to other
    // nodes.
    const rlim_t for_tasks = 5 * rlim_t{task_count};
    const rlim_t limit = raise_descriptor_limit();
    // Before the library starts its threads.
    reserve_descriptors(1024 + for_tasks);
    load_context(shim.context, site_arguments);
    trace(context, "the plan is read");
    if (const rlim_t needed = for_tasks + spare_descriptors; limit < needed)
        throw Error("{} need {} descriptors, but the hard limit there is {}; raise slurmd's",
                    count_of(task_count, "task"), needed, limit);
    shim.hardware = load_hardware(context);
    shim.directories = make_directories(context, *shim.cleanup);
    shim.pmix.emplace(context, *shim.hardware, shim.directories);
    shim.tasks = await_tasks(context, task_count);
    for (const Task& task : shim.tasks)
        shim.cpus |= task.cpus;
    spread(shim);
    bind_tasks(context, shim.hardware->topology, shim.hardware->devices, shim.tasks);
    assign_devices(context, *shim.hardware, shim.tasks);
    trace(context, "the tasks have reported");
    shim.pmix->prepare(shim.tasks);
    set_step_variables(context, shim.tasks);
}

/// On the library's thread, which from here on owns all state.
void serve(Shim& shim) {
    spread(shim);
    Loop& loop = shim.pmix->loop();
    const auto task_ended = [&shim](Rank rank) {
        shim.pmix->task_has_ended(rank);
        shim.pmi->task_has_ended();
    };
    shim.node.emplace(
        loop, shim.context, shim.tasks, pmix::library_series(), has_active_omni_path(shim.hardware->devices),
        Node::Handlers{.event = pmix::deliver_event,
                       .task_ended = task_ended,
                       .step_ended = [&shim](StepNumber step) { shim.pmix->step_has_ended(step); },
                       .done = [&shim] { exit_cleanly(shim); }});
    shim.pmix->serve(*shim.node, *shim.cleanup);
    shim.pmi.emplace(*shim.node, *shim.cleanup, shim.tasks);
    loop.on_error = [&shim](const std::string& cause) { shim.node->fail(cause); };
    shim.node->start();
}

[[noreturn]] void run(std::uint32_t task_count, const std::vector<std::string>& site_arguments) {
    send_packet(shim_control_fd, "-");
    // One heap, grown in large steps: a second one for the library's thread takes dozens of system calls.
    mallopt(M_ARENA_MAX, 1);
    mallopt(M_TOP_PAD, 4 << 20);
    Shim shim;
    capture_environment(shim.context, "SLURMD_NODENAME");
    std::promise<std::string> failure;
    try {
        prepare(shim, task_count, site_arguments);
        shim.pmix->loop().on_error = [&](const std::string& cause) { failure.set_value(cause); };
        shim.pmix->loop().post([&] { serve(shim); });
    } catch (const std::exception& error) {
        failure.set_value(error.what());
    }
    // Unless the start fails, this thread sleeps here for good. If it does, the tasks exit with the shim.
    const std::string cause =
        formatted("cannot start on node {}: {}", shim.context.host, failure.get_future().get());
    if (!tell_coordinator(shim.context, Failure{.cause = cause}, 10s)) say(cause);
    exit_cleanly(shim);
}

void clean_up(bool cancelled, const std::vector<std::string>& site_arguments) {
    NodeContext context;
    capture_environment(context, "SLURM_TOPOLOGY_ADDR"); // Slurm sets the node's name for tasks only.
    const bool had_shim = CleanupList::run_from(shim_cleanup_fd);
    load_context(context, site_arguments);
    tell_coordinator(context, CleanedUp{cancelled, had_shim}, 2s);
}

} // namespace
} // namespace muster::shim

int main(int argc, char** argv) try {
    using namespace muster;
    // All signals were blocked, since the step's signals reach the shim too. These are its own.
    sigset_t faults;
    sigemptyset(&faults);
    for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL})
        sigaddset(&faults, signal);
    sigprocmask(SIG_UNBLOCK, &faults, nullptr);

    // The user's mask is for the tasks' files. It may leave the shim unable to use its own.
    umask(S_IRWXG | S_IRWXO);

    const std::string_view mode = argc > 1 ? argv[1] : "";
    const std::vector<std::string> site_arguments(argv + std::min(argc, 2), argv + argc);
    if (const auto task_count = parse_number<std::uint32_t>(mode)) shim::run(*task_count, site_arguments);
    if (mode == "--self-test") shim::pmix::test_library();
    if (mode == "--version" || mode == "--self-test") {
        write_all(STDOUT_FILENO, formatted("Muster {} with {}\n", version(), shim::pmix::loaded_library()));
        _exit(0); // The library's threads may be running.
    }
    if (mode != "--clean-up" && mode != "--clean-up-cancelled")
        throw Error("only slurmstepd runs muster-shim");
    shim::clean_up(mode == "--clean-up-cancelled", site_arguments);
    return 0;
} catch (const std::exception& error) {
    muster::say(error.what());
    return 1;
}
