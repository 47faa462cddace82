#include "coordinator_client.hpp"

#include "helpers.hpp"

#include <muster/base/process.hpp>
#include <muster/base/tcp.hpp>
#include <muster/base/unix_socket.hpp>
#include <muster/protocol/codec.hpp>
#include <muster/protocol/frame.hpp>
#include <muster/step/task_variables.hpp>

#include <unistd.h>

namespace muster::plugin {
namespace {

/// A named universe can end, or another srun can found it, between any two of our calls.
constexpr int max_attempts = 100;

void start_coordinator(const Descriptor& listener) {
    // It may outlive this srun, so it must hold none of srun's streams, and get none of its signals.
    start_process({
        .argv = {helper_path("muster-coordinator")},
        .environment = for_helper(parse_environment(environ)),
        .descriptors = {-1, -1, -1, listener.get()},
        .directory = "/",
        .own_session = true,
    });
}

} // namespace

CoordinatorClient::CoordinatorClient(std::string socket_name, const std::optional<PortRange>& ports)
    : socket_name_(std::move(socket_name)), ports_(ports) {
    connect();
}

void CoordinatorClient::connect() {
    socket_ = {};
    for (int attempt = 0; !socket_; ++attempt) {
        if (attempt == max_attempts) throw Error("the socket @{} is taken, but nobody answers", socket_name_);
        if (const Descriptor listener = listen_by_name(socket_name_)) {
            if (ports_) listen_on(ports_);
            socket_ = connect_by_name(name_of(listener.get()));
            start_coordinator(listener);
        } else {
            socket_ = connect_by_name(socket_name_);
        }
    }
    if (const uid_t owner = peer_of(socket_.get()).uid; owner != geteuid())
        throw Error("user {} holds the socket @{}; choose another --universe name", owner, socket_name_);
}

std::string CoordinatorClient::join(const JoinRequest& request) {
    const std::string message = encode(request);
    for (int attempt = 0; attempt < max_attempts; ++attempt) {
        send_packet(socket_.get(), "-", std::array{STDOUT_FILENO, STDERR_FILENO});
        send_frame(socket_.get(), message);
        if (const auto answer = receive_frame(socket_.get(), request.site.timeout_seconds)) {
            auto reply = decode<JoinReply>(*answer);
            if (reply.refusal.empty()) return std::move(reply.launch_message);
            throw Error("{}", reply.refusal);
        }
        if (socket_name_.empty()) break;
        connect();
    }
    throw Error("the coordinator ended as it started; run \"muster doctor\"");
}

int CoordinatorClient::leave(int slurm_status) {
    send_frame(socket_.get(), encode(ExitStatus{slurm_status}));
    const auto answer = receive_frame(socket_.get(), std::nullopt);
    if (!answer) {
        say("the step's coordinator was killed");
        return slurm_status != 0 ? slurm_status : 1;
    }
    // The last member's socket closes as the coordinator exits, so nothing outlives srun.
    wait_readable(socket_.get(), 1);
    return decode<ExitStatus>(*answer).status;
}

} // namespace muster::plugin
