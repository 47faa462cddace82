#include "step_hooks.hpp"

#include "helpers.hpp"
#include "slurm_topology.hpp"
#include "srun/options.hpp"
#include "task.hpp"

#include <muster/base/descriptor_table.h>
#include <muster/base/process.hpp>
#include <muster/base/unix_socket.hpp>
#include <muster/protocol/codec.hpp>
#include <muster/protocol/handover.hpp>

#include <grp.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

namespace muster::plugin {
namespace {

/// Hooks may run in a process that shares slurmstepd's memory but not its descriptors (contain_spank). So
/// all descriptors are made at the start, and none is closed later.
struct Step {
    std::vector<std::string> site_arguments;
    std::string shim_path;
    Environment environment;
    uid_t uid = 0;
    gid_t gid = 0;
    std::vector<gid_t> groups;
    std::uint32_t tasks = 0;
    Descriptor plan;
    Descriptor control;
    /// Holds the shim's end of `control` until task 0 takes it out. Thus no other process has a copy, and
    /// everybody sees the end of the stream as soon as there is no shim.
    Descriptor mailbox;
    std::pair<Descriptor, Descriptor> cleanup;

    pid_t stepd = getpid();
    std::uint32_t ended_tasks = 0;
    std::uint32_t killed_tasks = 0;
    bool finished = false;
};

bool uses_muster = false;
bool is_refused = false;
/// Null if step_starts() has failed. Never destroyed: it is needed after the static destructors have run.
Step* step = nullptr;

std::vector<std::string> shim_command(const std::string& first_argument) {
    std::vector<std::string> argv{step->shim_path, first_argument};
    argv.insert(argv.end(), step->site_arguments.begin(), step->site_arguments.end());
    return argv;
}

std::vector<gid_t> groups_of(spank_t spank) {
    gid_t* groups = nullptr;
    const int count = spank_item<int>(spank, S_JOB_SUPPLEMENTARY_GIDS, &groups);
    return {groups, groups + count};
}

/// Takes the next packet off the control socket unread, and returns its sender as the kernel names it.
std::optional<pid_t> next_sender() {
    alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(ucred))> control{};
    msghdr message{.msg_control = control.data(), .msg_controllen = control.size()};
    // A shim that dies with packets unread resets the socket, which fails one call.
    while (recvmsg(step->control.get(), &message, 0) < 0)
        if (errno != EINTR && errno != ECONNRESET) return std::nullopt;
    const cmsghdr* header = CMSG_FIRSTHDR(&message);
    if (header == nullptr || header->cmsg_type != SCM_CREDENTIALS) return std::nullopt;
    return reinterpret_cast<const ucred*>(CMSG_DATA(header))->pid;
}

/// Slurm sleeps for a second if it finds a process left in the step, even one that is about to exit.
int await_exit(pid_t process, std::uint32_t seconds) {
    if (const Descriptor watched = watch_process(process)) wait_readable(watched.get(), seconds);
    int wait_status = 0;
    waitpid(process, &wait_status, WNOHANG);
    return wait_status;
}

/// The user's own process removes what the shim left, and tells the coordinator that the node is lost.
int run_cleanup() {
    constexpr std::uint32_t timeout_seconds = 10;
    const auto argv = shim_command(step->killed_tasks == step->tasks ? "--clean-up-cancelled" : "--clean-up");
    const std::vector<std::string> entries = environment_entries(step->environment);
    const std::vector<char*> arguments = exec_array(argv);
    const std::vector<char*> environment = exec_array(entries);
    std::array descriptors{step->plan.get(), step->cleanup.second.get()};
    const pid_t child = fork();
    if (child < 0) throw system_failure("cannot start {}", argv[0]);
    if (child == 0) {
        place_descriptors(descriptors);
        if (setgroups(step->groups.size(), step->groups.data()) == 0 && setgid(step->gid) == 0 &&
            setuid(step->uid) == 0)
            execve(arguments[0], arguments.data(), environment.data());
        _exit(127);
    }
    return await_exit(child, timeout_seconds);
}

void finish() {
    if (std::exchange(step->finished, true)) return;
    receive_packet(step->mailbox.get(), MSG_DONTWAIT);
    shutdown(step->control.get(), SHUT_WR);
    // The shim may stay for the step's spawned children. It keeps its own deadlines, and Slurm can end it
    // as it would a task.
    const std::optional<pid_t> shim = next_sender();
    const bool ended_cleanly = shim && next_sender();
    if (shim) await_exit(*shim, 1);
    if (ended_cleanly) return;
    // Slurm repeats its SIGKILL while the step lasts, and proctrack/linuxproc takes the clean-up process for
    // a task.
    constexpr int max_attempts = 5;
    for (int attempt = 0; attempt < max_attempts; ++attempt)
        if (const int ending = run_cleanup(); !WIFSIGNALED(ending)) break;
}

} // namespace

void step_starts(spank_t spank, std::vector<std::string> site_arguments) {
    const std::optional<std::string> plan = received_plan();
    uses_muster = plan && is_launched_step(spank_item<std::uint32_t>(spank, S_JOB_STEPID));
    is_refused = plan == refused_plan;
    if (!uses_muster || is_refused) return;
    spare_slurm_idle_hwloc_plugins();
    const auto tasks = spank_item<std::uint32_t>(spank, S_JOB_LOCAL_TASK_COUNT);
    // For the tasks' pipes. Where the selector has not done this, one wait takes the place of several.
    reserve_descriptors(16 + 6 * rlim_t{tasks});

    auto [control, shim_end] = socket_pair(SOCK_SEQPACKET);
    auto [mailbox, sender] = socket_pair(SOCK_SEQPACKET);
    const int on = 1;
    if (setsockopt(control.get(), SOL_SOCKET, SO_PASSCRED, &on, sizeof on) != 0 ||
        !send_packet(sender.get(), "-", std::array{shim_end.get()}))
        throw system_failure("cannot prepare the shim's socket");
    step = new Step{
        .site_arguments = std::move(site_arguments),
        .shim_path = helper_path("muster-shim"),
        .environment = helper_environment(spank),
        .uid = spank_item<uid_t>(spank, S_JOB_UID),
        .gid = spank_item<gid_t>(spank, S_JOB_GID),
        .groups = groups_of(spank),
        .tasks = tasks,
        .plan = memory_file(*plan),
        .control = std::move(control),
        .mailbox = std::move(mailbox),
        .cleanup = socket_pair(SOCK_SEQPACKET),
    };
}

void task_starts(spank_t spank) {
    if (!uses_muster) return;
    if (is_refused) _exit(1);
    if (step == nullptr) throw Error("this node could not prepare the step; slurmd's log has the reason");
    if (spank_item<int>(spank, S_TASK_ID) == 0) {
        const auto mail = receive_packet(step->mailbox.get());
        if (!mail || mail->descriptors.empty()) throw Error("the shim's socket is lost");
        start_sibling(shim_command(std::to_string(step->tasks)), helper_environment(spank),
                      std::array{step->plan.get(), step->cleanup.first.get(), mail->descriptors[0].get()});
    }
    check_in(spank, step->control.get());
}

void task_has_ended(spank_t spank) {
    if (step == nullptr) return;
    const TaskEnded ending{static_cast<std::uint32_t>(spank_item<int>(spank, S_TASK_ID)),
                           spank_item<int>(spank, S_TASK_EXIT_STATUS)};
    if (ending.local_rank == 0) receive_packet(step->mailbox.get(), MSG_DONTWAIT);
    send_packet(step->control.get(), encode(TaskNews(ending)));
    if (WIFSIGNALED(ending.wait_status) && WTERMSIG(ending.wait_status) == SIGKILL) ++step->killed_tasks;
    // Not in the exit hook: by then Slurm has killed what is left of the step.
    if (++step->ended_tasks == step->tasks) finish();
}

void step_ends() {
    if (step != nullptr && step->stepd == getpid()) finish();
}

} // namespace muster::plugin
