#include "srun_server.hpp"

#include <muster/base/error.hpp>
#include <muster/base/process.hpp>
#include <muster/base/tcp.hpp>
#include <muster/base/unix_socket.hpp>

#include <unistd.h>

namespace muster::coordinator {
namespace {

/// For the streams of an srun that has died, which may never be read again.
constexpr std::chrono::seconds time_to_flush{1};

} // namespace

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
    srun->pid = peer.pid;
    srun->streams.emplace(loop_, srun->socket.get(), Watch::For::reading,
                          [this, srun] { take_streams(srun); });
}

void SrunServer::take_streams(Sruns::iterator srun) {
    srun->streams.reset();
    auto streams = receive_packet(srun->socket.get(), MSG_DONTWAIT, 1);
    if (!streams || streams->descriptors.size() != 2) return dismiss(srun);
    srun->console.emplace(loop_, std::move(streams->descriptors[0]), std::move(streams->descriptors[1]));
    const auto closed = [this, srun](const Link::Ending& /*ending*/) {
        srun->has_gone = true;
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
    if (srun->has_asked) throw Error("this srun has asked already");
    srun->has_asked = true;
    std::uint64_t nodes = request.placement.layout.ranks.node_count();
    for (const Srun& other : sruns_)
        if (other.step) nodes += universe_.find(*other.step)->hosts().size();
    check_descriptor_limit(nodes);
    raise_descriptor_limit();
    if (!shims_) shims_.emplace(loop_, universe_, request.site);

    const Plan plan = universe_.admit({srun->pid, watch_process(srun->pid), &*srun->console, shims_->port()},
                                      std::move(request), [this, srun](int status) { finish(srun, status); });
    srun->step = plan.step.number;
    return encode_plan(plan, shims_->secret(), shims_->port());
}

/// srun stays until its streams have taken all that is meant for them.
void SrunServer::finish(Sruns::iterator srun, int status) {
    srun->step.reset();
    if (srun->has_gone) srun->deadline.emplace(loop_, [this, srun] { dismiss(srun); }).start(time_to_flush);
    srun->console->flush([this, srun, status] {
        srun->link->send(pack(ExitStatus{status}));
        dismiss(srun);
    });
}

void SrunServer::dismiss(Sruns::iterator srun) {
    // The last socket stays open, so that it closes as this process exits.
    if (sruns_.size() == 1) return loop_.stop();
    sruns_.erase(srun);
}

void SrunServer::announce(const std::string& message) {
    for (Srun& srun : sruns_)
        if (srun.step) say(message, srun.console->error().stream());
}

} // namespace muster::coordinator
