// Plays slurmstepd's part on one node of a step of any size: starts the real shim and real clients, and
// prints what they cost. A client prints a line when it has initialized, and finalizes at the end of its
// input.
//
//   scale-shim HELPER-DIRECTORY NODES RANKS-PER-NODE CLIENT
#include "simulated_step.hpp"

#include <muster/base/process.hpp>
#include <muster/base/unix_socket.hpp>
#include <muster/protocol/codec.hpp>
#include <muster/protocol/frame.hpp>
#include <muster/protocol/handover.hpp>

#include <unistd.h>

#include <algorithm>

namespace muster::bench {
namespace {

/// Reports the node's tasks to the shim, and returns the environment that it gives each.
std::vector<Environment> check_in(int control, std::uint32_t first_rank, std::uint32_t count) {
    std::vector<Descriptor> sockets;
    for (std::uint32_t local_rank = 0; local_rank < count; ++local_rank) {
        auto [own_end, shim_end] = socket_pair(SOCK_STREAM);
        const TaskArrived arrival{local_rank, Rank{first_rank + local_rank}, getpid()};
        send_packet(control, encode(TaskNews(arrival)), std::array{shim_end.get()});
        sockets.push_back(std::move(own_end));
    }
    std::vector<Environment> environments;
    environments.reserve(count);
    for (const Descriptor& socket : sockets)
        environments.push_back(decode<TaskSetup>(receive_frame(socket.get(), 600).value()).set);
    return environments;
}

void measure(const std::string& build_directory, std::uint32_t nodes, std::uint32_t per_node,
             const std::string& client) {
    const Step step(build_directory, nodes, per_node, client);
    const Descriptor plan = memory_file(step.launch_message);
    const auto cleanup = socket_pair(SOCK_SEQPACKET);
    const auto [control, shim_control] = socket_pair(SOCK_SEQPACKET);
    const std::uint32_t node = nodes / 2;
    const pid_t shim = start_process({
        .argv = {build_directory + "/shim/muster-shim", std::to_string(per_node)},
        .environment = {{"SLURMD_NODENAME", formatted("n{}", node + 1)},
                        {"SLURM_SRUN_COMM_HOST", "127.0.0.1"}},
        .descriptors = {-1, -1, STDERR_FILENO, plan.get(), cleanup.first.get(), shim_control.get()},
    });
    const std::vector<Environment> environments = check_in(control.get(), node * per_node, per_node);
    const double ready = cpu_milliseconds(shim);

    auto [own_end, clients_end] = socket_pair(SOCK_SEQPACKET);
    std::vector<pid_t> clients;
    clients.reserve(per_node);
    for (const Environment& environment : environments)
        clients.push_back(
            start_process({{client}, environment, {clients_end.get(), clients_end.get(), STDERR_FILENO}}));
    for (std::uint32_t i = 0; i < per_node; ++i)
        if (!wait_readable(own_end.get(), 600) ||
            receive_packet(own_end.get()).value().bytes != formatted("{}\n", nodes * per_node))
            throw Error("a client has not initialized in a job of the right size");
    double client_time = 0;
    double client_memory = 0;
    for (const pid_t process : clients) {
        client_time += cpu_milliseconds(process) / per_node;
        client_memory = std::max(client_memory, peak_megabytes(process));
    }
    write_all(
        STDOUT_FILENO,
        formatted(
            "{}x{}: plan {} B; shim ready in {:.0f} ms of CPU, {:.0f} ms with all clients in, {:.0f} MB; a client {:.1f} ms, {:.0f} MB\n",
            nodes, per_node, step.launch_message.size(), ready, cpu_milliseconds(shim), peak_megabytes(shim),
            client_time, client_memory));

    own_end = {};
    for (std::uint32_t local_rank = 0; local_rank < per_node; ++local_rank) {
        if (wait_for_process(clients[local_rank]) != 0) throw Error("a client has failed");
        send_packet(control.get(), encode(TaskNews(TaskEnded{local_rank, 0})));
    }
    if (wait_for_process(shim) != 0) throw Error("the shim has failed");
}

} // namespace
} // namespace muster::bench

int main(int argc, char** argv) try {
    if (argc != 5) throw muster::Error("usage: scale-shim HELPER-DIRECTORY NODES RANKS-PER-NODE CLIENT");
    muster::bench::measure(argv[1], std::stoul(argv[2]), std::stoul(argv[3]), argv[4]);
} catch (const std::exception& error) {
    muster::say(error.what());
    return 1;
}
