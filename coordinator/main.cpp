// The coordinator of a universe. srun's plugin starts it, as the user, with a listening socket to which that
// srun has connected already. It exits when the universe's last step has ended.
#include "srun_server.hpp"

#include <csignal>

int main() {
    using namespace muster;
    // Signals that are meant for the job reach the steps through Slurm, and this must outlast the steps.
    for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGTSTP})
        std::signal(signal, SIG_IGN);

    Loop loop;
    coordinator::SrunServer sruns(loop, Descriptor(coordinator_listener_fd));
    int status = 0;
    loop.on_error = [&](const std::string& cause) {
        sruns.announce("the coordinator has failed: " + cause);
        status = 1;
        loop.stop();
    };
    loop.run();
    std::exit(status); // Without destructors, so that the sockets close last of all.
}
