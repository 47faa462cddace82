#include "srun_server.hpp"

#include <muster/base/error.hpp>
#include <muster/base/process.hpp>
#include <muster/base/tcp.hpp>
#include <muster/base/unix_socket.hpp>

#include <unistd.h>

namespace muster::coordinator {

SrunServer::SrunServer(Loop& loop, Descriptor listener)
    : loop_(loop), listener_(std::move(listener)), universe_(loop, name_of(listener_.get())),
      watch_(loop, listener_.get(), Watch::For::reading, [this] { accept(); }) {}

void SrunServer::accept() {
    Descriptor socket(accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC));
    if (!socket) return;
    const ucred peer = peer_of(socket.get());
    if (peer.uid != geteuid()) return;
    const auto srun = sruns_.emplace(sruns_.end());
    srun->socket = std::move(socket);
    srun->launcher.pid = peer.pid;
    srun->streams.emplace(loop_, srun->socket.get(), Watch::For::reading,
                          [this, srun] { take_streams(srun); });
}

void SrunServer::take_streams(Sruns::iterator srun) {
    srun->streams.reset();
    auto streams = receive_packet(srun->socket.get(), MSG_DONTWAIT, 1);
    if (!streams || streams->descriptors.size() != 2) return dismiss(srun);
    srun->launcher.console.emplace(std::move(streams->descriptors[0]), std::move(streams->descriptors[1]));
    const auto closed = [this, srun](const Link::Ending& /*ending*/) {
        if (srun->step)
            universe_.srun_is_done(*srun->step, std::nullopt);
        else
            dismiss(srun);
    };
    srun->link.emplace(loop_, std::move(srun->socket),
                       Link::Handlers{[this, srun](const Frame& frame) { receive(srun, frame); }, closed});
}

void SrunServer::receive(Sruns::iterator srun, const Frame& frame) {
    if (srun->step) return universe_.srun_is_done(*srun->step, unpack<ExitStatus>(frame.message).status);
    JoinReply reply;
    try {
        reply.launch_message = admit(srun, unpack<JoinRequest>(frame.message));
    } catch (const std::exception& error) {
        reply.refusal = error.what();
    }
    srun->link->send(pack(reply));
}

std::string SrunServer::admit(Sruns::iterator srun, JoinRequest request) {
    if (!srun->launcher.console) throw Error("this srun has been refused already");
    std::uint64_t nodes = request.placement.layout.ranks.node_count();
    for (const Srun& other : sruns_)
        if (other.step) nodes += universe_.find(*other.step)->hosts().size();
    check_descriptor_limit(nodes);
    raise_descriptor_limit();
    if (!shims_) shims_.emplace(loop_, universe_, request.site);

    Launcher launcher = std::exchange(srun->launcher, {});
    launcher.process = watch_process(launcher.pid);
    launcher.port = shims_->port();
    const Plan plan = universe_.admit(std::move(launcher), std::move(request), [this, srun](int status) {
        srun->link->send(pack(ExitStatus{status}));
        dismiss(srun);
    });
    srun->step = plan.step.number;
    return encode_plan(plan, shims_->secret(), shims_->port());
}

void SrunServer::dismiss(Sruns::iterator srun) {
    // The last socket stays open, so that it closes as this process exits.
    if (sruns_.size() == 1) return loop_.stop();
    sruns_.erase(srun);
}

void SrunServer::announce(const std::string& message) {
    for (const Srun& srun : sruns_)
        if (Step* step = srun.step ? universe_.find(*srun.step) : nullptr)
            step->launcher().console->say(message);
}

} // namespace muster::coordinator
