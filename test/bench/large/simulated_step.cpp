#include "simulated_step.hpp"

#include <muster/base/installation.hpp>
#include <muster/base/process.hpp>
#include <muster/base/unix_socket.hpp>
#include <muster/protocol/codec.hpp>
#include <muster/protocol/frame.hpp>
#include <muster/protocol/join.hpp>

#include <ctime>

namespace muster::bench {

Step::Step(const std::string& build_directory, std::uint32_t nodes, std::uint32_t ranks_per_node,
           const std::string& program) {
    const Descriptor listener = listen_by_name("");
    socket_ = connect_by_name(name_of(listener.get()));
    coordinator = start_process({.argv = {build_directory + "/coordinator/muster-coordinator"},
                                 .descriptors = {-1, -1, -1, listener.get()}});

    std::vector<NodeIndex> node_of_rank;
    for (std::uint32_t node = 0; node < nodes; ++node)
        node_of_rank.insert(node_of_rank.end(), ranks_per_node, NodeIndex{node});
    JoinRequest request{.version = std::string(version()), .job = 1, .slots = nodes * ranks_per_node};
    request.placement.layout = {formatted("n[1-{}]", nodes),
                                RankMap(node_of_rank),
                                {{.ranks = {Rank{0}, request.slots}, .argv = {program}}}};
    const Descriptor nowhere = memory_file("");
    send_packet(socket_.get(), "-", std::array{nowhere.get(), nowhere.get()});
    send_frame(socket_.get(), encode(request));
    const auto reply = decode<JoinReply>(receive_frame(socket_.get(), 10).value());
    if (!reply.refusal.empty()) throw Error("{}", reply.refusal);
    launch_message = reply.launch_message;
}

double cpu_milliseconds(pid_t process) {
    clockid_t clock = 0;
    timespec time{};
    if (clock_getcpuclockid(process, &clock) != 0 || clock_gettime(clock, &time) != 0)
        throw Error("process {} has ended", process);
    return static_cast<double>(time.tv_sec) * 1e3 + static_cast<double>(time.tv_nsec) / 1e6;
}

double peak_megabytes(pid_t process) {
    const std::string status = read_file(formatted("/proc/{}/status", process));
    const std::string_view field = "VmHWM:";
    return std::stod(status.substr(status.find(field) + field.size())) / 1024;
}

} // namespace muster::bench
