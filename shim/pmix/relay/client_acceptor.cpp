#include "client_acceptor.hpp"

#include <muster/base/error.hpp>

#include <sys/socket.h>
#include <unistd.h>

namespace muster::shim::pmix {
namespace {

/// More than a node's ranks can be, in the moment between connecting and speaking.
constexpr std::size_t max_pending = 2048;
constexpr std::size_t max_strangers = 8;
constexpr std::size_t max_handshake = 4096;

} // namespace

ClientAcceptor::ClientAcceptor(Loop& loop, Descriptor listener, Called called)
    : loop_(loop), listener_(std::move(listener)), called_(std::move(called)),
      watch_(loop, listener_.get(), Watch::For::reading, [this] { accept_client(); }) {}

void ClientAcceptor::accept_client() {
    Descriptor socket(accept4(listener_.get(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC));
    if (!socket && errno == EMFILE) throw system_failure("cannot accept a PMIx client");
    const auto peer = socket ? peer_of_connection(socket.get()) : std::nullopt;
    if (!peer) return;
    const bool is_own = peer->owner == geteuid();
    PendingClients& list = is_own ? own_ : strangers_;
    if (list.size() == (is_own ? max_pending : max_strangers)) list.pop_front();
    const auto pending = list.emplace(list.end());
    pending->socket = std::move(socket);
    pending->peer = *peer;
    read_handshake(list, pending);
}

/// A client sends nothing more until it is answered.
void ClientAcceptor::read_handshake(PendingClients& list, PendingClients::iterator pending) {
    std::array<char, max_handshake> chunk;
    const ssize_t count = recv(pending->socket.get(), chunk.data(), chunk.size(), 0);
    const bool is_open = count > 0 || (count < 0 && errno == EAGAIN);
    if (count > 0) pending->received.append(chunk.data(), count);
    const std::size_t size = handshake_size(pending->received);
    if (is_open && pending->received.size() < size && size <= max_handshake) {
        if (!pending->watch)
            pending->watch.emplace(loop_, pending->socket.get(), Watch::For::reading,
                                   [this, &list, pending] { read_handshake(list, pending); });
        return;
    }
    pending->watch.reset();
    auto handshake = pending->received.size() == size ? parse_handshake(pending->received) : std::nullopt;
    Caller caller{std::move(pending->socket), pending->peer, handshake.value_or(ClientHandshake{})};
    list.erase(pending);
    if (handshake) called_(std::move(caller));
}

} // namespace muster::shim::pmix
