#include "task.hpp"

#include "helpers.hpp"

#include <muster/base/process.hpp>
#include <muster/base/text.hpp>
#include <muster/base/unix_socket.hpp>
#include <muster/protocol/codec.hpp>
#include <muster/protocol/frame.hpp>
#include <muster/protocol/handover.hpp>
#include <muster/step/task_variables.hpp>

#include <fcntl.h>
#include <linux/mempolicy.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <filesystem>

namespace muster::plugin {
namespace {

/// The shim waits for no other node, but the node's own start can be slow: 256 tasks on a cold file system.
constexpr std::uint32_t timeout_seconds = 300;

struct Sibling {
    std::vector<char*> argv;
    std::vector<char*> envp;
    std::vector<int> descriptors;
    int failure = 0;
};

/// Shares the task's memory until it executes.
int become_sibling(void* argument) {
    auto& sibling = *static_cast<Sibling*>(argument);
    // The shim gets every signal that is meant for the step, from its first instant.
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, nullptr);
    const int null = open("/dev/null", O_RDWR);
    dup2(null, STDIN_FILENO);
    dup2(null, STDOUT_FILENO);
    place_descriptors(sibling.descriptors);
    execve(sibling.argv[0], sibling.argv.data(), sibling.envp.data());
    sibling.failure = errno;
    _exit(127);
}

void bind_to(const std::vector<std::uint32_t>& cpus) {
    const std::uint32_t limit = *std::max_element(cpus.begin(), cpus.end()) + 1;
    std::vector<cpu_set_t> mask(limit / CPU_SETSIZE + 1);
    const std::size_t size = mask.size() * sizeof(cpu_set_t);
    for (const std::uint32_t cpu : cpus)
        CPU_SET_S(cpu, size, mask.data());
    if (sched_setaffinity(0, size, mask.data()) != 0)
        throw system_failure("cannot bind the task to its CPUs");
}

/// Slurm has derived the policy of --mem-bind=local from the mask that the task had before.
void bind_memory_to(const std::vector<std::uint32_t>& nodes) {
    int mode = MPOL_DEFAULT;
    if (syscall(SYS_get_mempolicy, &mode, nullptr, 0, nullptr, 0) != 0 || mode == MPOL_DEFAULT) return;
    constexpr std::size_t bits = 8 * sizeof(unsigned long);
    std::vector<unsigned long> mask(*std::max_element(nodes.begin(), nodes.end()) / bits + 2);
    for (const std::uint32_t node : nodes)
        mask[node / bits] |= 1UL << node % bits;
    if (syscall(SYS_set_mempolicy, mode, mask.data(), mask.size() * bits) != 0)
        throw system_failure("cannot bind the task's memory to its CPUs' NUMA nodes");
}

/// SPANK's own item counts within a heterogeneous component.
Rank own_rank(spank_t spank) {
    std::array<char, 16> text{};
    spank_getenv(spank, "SLURM_PROCID", text.data(), text.size());
    return Rank{parse_number<std::uint32_t>(text.data()).value_or(max_ranks)};
}

void apply(spank_t spank, const TaskSetup& setup) {
    for (const std::string& name : setup.unset)
        spank_unsetenv(spank, name.c_str());
    for (const auto& [name, value] : setup.set)
        if (spank_setenv(spank, name.c_str(), value.c_str(), 1) != ESPANK_SUCCESS)
            throw Error("Slurm refuses to set {} to a value of {} bytes", name, value.size());
    if (!setup.cpus.empty()) bind_to(setup.cpus);
    if (!setup.memory_nodes.empty()) bind_memory_to(setup.memory_nodes);
    if (!setup.directory.empty()) {
        if (chdir(setup.directory.c_str()) != 0)
            throw system_failure("rank {} cannot enter {}", number(own_rank(spank)), setup.directory);
        spank_setenv(spank, "PWD", std::filesystem::current_path().c_str(), 1);
    }
    if (!setup.notice.empty()) say(setup.notice);
}

} // namespace

void place_descriptors(std::span<int> descriptors) {
    const int end = STDERR_FILENO + 1 + static_cast<int>(descriptors.size());
    for (int& fd : descriptors)
        fd = fcntl(fd, F_DUPFD, end);
    for (int target = STDERR_FILENO + 1; const int fd : descriptors)
        dup2(fd, target++);
    closefrom(end);
}

Environment helper_environment(spank_t spank) {
    return for_helper(parse_environment(spank_item<char**>(spank, S_JOB_ENV)));
}

void start_sibling(const std::vector<std::string>& argv, const Environment& environment,
                   std::span<const int> descriptors) {
    const std::vector<std::string> entries = environment_entries(environment);
    Sibling sibling{exec_array(argv), exec_array(entries), {descriptors.begin(), descriptors.end()}};
    alignas(16) std::array<char, 32768> stack;
    if (clone(become_sibling, stack.end(), CLONE_PARENT | CLONE_VM | CLONE_VFORK | SIGCHLD, &sibling) < 0)
        throw system_failure("cannot start {}", argv[0]);
    errno = sibling.failure;
    if (sibling.failure != 0) throw system_failure("cannot run {}", argv[0]);
}

void check_in(spank_t spank, int control) {
    auto [own_end, shim_end] = socket_pair(SOCK_STREAM);
    const TaskArrived arrival{static_cast<std::uint32_t>(spank_item<int>(spank, S_TASK_ID)), own_rank(spank),
                              getpid()};
    send_packet(control, encode(TaskNews(arrival)), std::array{shim_end.get()});
    shim_end = {};
    const auto setup = receive_frame(own_end.get(), timeout_seconds);
    if (!setup) _exit(1); // The coordinator gives the reason, once for all tasks.
    auto settings = decode<TaskSetup>(*setup);
    // The program inherits the socket, above the numbers that shell scripts take for themselves.
    const int pmi_fd = fcntl(own_end.get(), F_DUPFD, 10);
    if (pmi_fd < 0) throw system_failure("cannot pass on the task's PMI socket");
    settings.set["PMI_FD"] = std::to_string(pmi_fd);
    apply(spank, settings);
}

} // namespace muster::plugin
