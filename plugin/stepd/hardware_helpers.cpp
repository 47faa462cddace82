#include "hardware_helpers.hpp"

#include "helpers.hpp"

#include <muster/base/process.hpp>
#include <muster/protocol/probe_variables.hpp>

#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>

namespace muster::plugin {

void start_topology_recorder(const std::vector<std::string>& site_arguments) {
    std::vector<std::string> argv{helper_path("muster-record-topology")};
    argv.insert(argv.end(), site_arguments.begin(), site_arguments.end());
    const std::vector<char*> arguments = exec_array(argv);
    const std::array<char*, 1> no_variables{};
    const pid_t child = fork();
    if (child < 0) throw system_failure("cannot start {}", argv[0]);
    if (child == 0) {
        if (fork() != 0) _exit(0);
        sigset_t none;
        sigemptyset(&none);
        sigprocmask(SIG_SETMASK, &none, nullptr);
        closefrom(STDERR_FILENO + 1);
        execve(arguments[0], arguments.data(), no_variables.data());
        _exit(127);
    }
    waitpid(child, nullptr, 0);
}

void brief_probe(spank_t spank, const std::vector<std::string>& site_arguments) {
    std::array<char, 2> value{};
    if (spank_getenv(spank, probe_variable, value.data(), value.size()) == ESPANK_SUCCESS)
        spank_setenv(spank, probe_topology_variable, parse_site(site_arguments).topology.c_str(), 1);
}

} // namespace muster::plugin
