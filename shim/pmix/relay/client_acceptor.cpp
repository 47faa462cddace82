#include "client_acceptor.hpp"

#include "socket_owner.hpp"
#include "wire.hpp"

#include <sys/socket.h>
#include <unistd.h>

#include <cstring>

namespace muster::shim::pmix {
namespace {

/// More than a node's ranks can be, in the moment between connecting and speaking.
constexpr std::size_t max_pending = 2048;
constexpr std::size_t max_handshake = 4096;

void wake_at(int socket, int bytes) {
    setsockopt(socket, SOL_SOCKET, SO_RCVLOWAT, &bytes, sizeof bytes);
}

} // namespace

ClientAcceptor::ClientAcceptor(Loop& loop, Descriptor listener, Admit admit)
    : loop_(loop), listener_(std::move(listener)), admit_(std::move(admit)),
      watch_(loop, listener_.get(), Watch::For::reading, [this] { accept_client(); }) {}

void ClientAcceptor::accept_client() {
    Descriptor socket(accept4(listener_.get(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC));
    if (!socket && errno == EMFILE) throw system_failure("cannot accept a PMIx client");
    if (!socket || owner_of_peer(socket.get()) != geteuid()) return;
    if (pending_.size() == max_pending) pending_.pop_front();
    pending_.emplace_back().socket = std::move(socket);
    read_handshake(std::prev(pending_.end()));
}

void ClientAcceptor::read_handshake(PendingClients::iterator pending) {
    const int socket = pending->socket.get();
    std::array<char, max_handshake> seen;
    const ssize_t count = recv(socket, seen.data(), seen.size(), MSG_PEEK);
    // Unlike in all later messages, the size is in this machine's byte order.
    Header header{};
    if (count >= static_cast<ssize_t>(sizeof header)) std::memcpy(&header, seen.data(), sizeof header);
    const std::size_t needed = sizeof header + header.size;

    if (count >= static_cast<ssize_t>(needed)) {
        pending->watch.reset();
        if (pending->needed > 0) wake_at(socket, 1);
        const auto client = parse_handshake({seen.data() + sizeof header, header.size});
        if (client) admit_(std::move(pending->socket), *client);
    } else if (needed <= seen.size() && needed > pending->needed &&
               (count > 0 || (count < 0 && errno == EAGAIN))) {
        // Woken again before that many bytes are there, the client has hung up.
        pending->needed = needed;
        wake_at(socket, static_cast<int>(needed));
        if (!pending->watch)
            pending->watch.emplace(loop_, socket, Watch::For::reading,
                                   [this, pending] { read_handshake(pending); });
        return;
    }
    pending_.erase(pending);
}

} // namespace muster::shim::pmix
