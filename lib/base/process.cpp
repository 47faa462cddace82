#include <muster/base/error.hpp>
#include <muster/base/process.hpp>

#include <fcntl.h>
#include <spawn.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

namespace muster {

pid_t start_process(const Command& command) {
    // Copies above the target range, so that placing one descriptor cannot overwrite another's source.
    const int count = static_cast<int>(command.descriptors.size());
    std::vector<Descriptor> sources;
    for (const int fd : command.descriptors)
        sources.emplace_back(fd < 0 ? -1 : fcntl(fd, F_DUPFD_CLOEXEC, count));
    const std::vector<std::string> entries = environment_entries(command.environment);
    const std::vector<char*> argv = exec_array(command.argv);
    const std::vector<char*> envp = exec_array(entries);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int target = 0; target < count; ++target) {
        if (sources[target])
            posix_spawn_file_actions_adddup2(&actions, sources[target].get(), target);
        else
            posix_spawn_file_actions_addopen(&actions, target, "/dev/null", O_RDWR, 0);
    }
    if (!command.inherits_others) posix_spawn_file_actions_addclosefrom_np(&actions, count);
    if (!command.directory.empty()) posix_spawn_file_actions_addchdir_np(&actions, command.directory.c_str());

    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t signals;
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF |
                                              (command.own_session ? POSIX_SPAWN_SETSID : 0));

    pid_t child = 0;
    const int failure = posix_spawnp(&child, argv[0], &actions, &attributes, argv.data(), envp.data());
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    if (failure != 0) throw Error("cannot run {}: {}", argv[0], std::generic_category().message(failure));
    return child;
}

int wait_for_process(pid_t child) {
    int status = 0;
    if (TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0)
        throw system_failure("cannot wait for process {}", child);
    return status;
}

Descriptor watch_process(pid_t process) {
    Descriptor watched(static_cast<int>(syscall(SYS_pidfd_open, process, 0)));
    if (!watched && errno != ESRCH) throw system_failure("cannot watch process {}", process);
    return watched;
}

void signal_process(const Descriptor& watched, int signal) {
    if (watched) syscall(SYS_pidfd_send_signal, watched.get(), signal, nullptr, 0);
}

int shell_status(int wait_status) {
    return WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}

std::string describe_ending(int wait_status) {
    if (!WIFSIGNALED(wait_status)) return formatted("exited with status {}", WEXITSTATUS(wait_status));
    return formatted("was killed by signal {} ({})", WTERMSIG(wait_status), strsignal(WTERMSIG(wait_status)));
}

std::vector<char*> exec_array(const std::vector<std::string>& strings) {
    std::vector<char*> pointers;
    pointers.reserve(strings.size() + 1);
    for (const std::string& string : strings)
        pointers.push_back(const_cast<char*>(string.c_str()));
    pointers.push_back(nullptr);
    return pointers;
}

} // namespace muster
