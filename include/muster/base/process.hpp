#pragma once

#include <muster/base/descriptor.hpp>
#include <muster/base/environment.hpp>

#include <sys/types.h>

namespace muster {

/// A program to run. No shell is involved; argv[0] is searched in the caller's PATH if it has no slash.
struct Command {
    std::vector<std::string> argv;
    Environment environment;
    /// Element i becomes the program's descriptor i; -1 is /dev/null.
    std::vector<int> descriptors = {0, 1, 2};
    std::string directory;        ///< Empty: the caller's.
    bool own_session = false;     ///< Out of reach of the terminal's Ctrl-C and Ctrl-Z.
    bool inherits_others = false; ///< Also the descriptors that do not close on exec.
};

/// Starts `command` with default signal handling. Throws Error if it cannot be executed.
pid_t start_process(const Command& command);
/// Waits for a child, and returns its wait status.
int wait_for_process(pid_t child);

/// Becomes readable when `process` has ended, and never comes to mean another process. Empty if it is gone.
Descriptor watch_process(pid_t process);
void signal_process(const Descriptor& watched, int signal);

/// A wait status as a shell reports it: the exit code, or 128 + the signal.
int shell_status(int wait_status);
/// Such as "exited with status 3" or "was killed by signal 9 (Killed)".
std::string describe_ending(int wait_status);

/// The null-terminated array that exec takes. It points into `strings`.
std::vector<char*> exec_array(const std::vector<std::string>& strings);

} // namespace muster
