#include <muster/base/tcp.hpp>
#include <muster/net/listener.hpp>

#include <sys/socket.h>

namespace muster {

using namespace std::chrono_literals;

Listener::Listener(Loop& loop, const Identity& self, const std::optional<PortRange>& ports, Accepted accepted)
    : loop_(loop), self_(self), accepted_(std::move(accepted)),
      max_callers_(std::min<std::uint64_t>(4096, raise_descriptor_limit() / 4)), socket_(listen_on(ports)),
      resume_(loop, [this] {
          watch_.emplace(loop_, socket_.get(), Watch::For::reading, [this] { accept_caller(); });
      }) {
    resume_.start(0ms);
}

std::uint16_t Listener::port() const {
    return own_port(socket_.get());
}

void Listener::accept_caller() {
    Descriptor socket(accept4(socket_.get(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC));
    const bool out_of_descriptors = !socket && (errno == EMFILE || errno == ENFILE);
    if (out_of_descriptors && callers_.empty()) {
        watch_.reset();
        resume_.start(100ms);
    } else if (out_of_descriptors || callers_.size() >= max_callers_) {
        callers_.pop_front();
    }
    if (!socket) return;

    const auto caller = callers_.emplace(callers_.end());
    const auto forget = [this, caller] { callers_.erase(caller); };
    caller->deadline.emplace(loop_, forget).start(10s);
    caller->handshake.emplace(
        loop_, self_, std::move(socket), std::nullopt,
        Handshake::Handlers{
            .proven =
                [this, forget](ProvenSocket proven, NodeId id) {
                    forget();
                    accepted_(std::move(proven), id);
                },
            .failed = [forget](const std::string& /*reason*/, bool /*for_good*/) { forget(); },
        });
}

} // namespace muster
