#include "doorman.hpp"

#include "wire.hpp"

#include <arpa/inet.h>
#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <unistd.h>

#include <cstring>

namespace muster::shim::pmix {
namespace {

/// More than a node's ranks can be, in the moment between connecting and speaking.
constexpr std::size_t max_visitors = 2048;
constexpr std::size_t max_introduction = 4096;

/// The owner of the other end of a loopback connection.
std::optional<uid_t> owner_of_peer(int socket) {
    sockaddr_in own{};
    sockaddr_in peer{};
    socklen_t size = sizeof own;
    if (getsockname(socket, reinterpret_cast<sockaddr*>(&own), &size) != 0 ||
        getpeername(socket, reinterpret_cast<sockaddr*>(&peer), &size) != 0)
        return std::nullopt;

    struct {
        nlmsghdr header;
        inet_diag_req_v2 body;
    } request{{sizeof request, SOCK_DIAG_BY_FAMILY, NLM_F_REQUEST}, {AF_INET, IPPROTO_TCP}};
    request.body.id = {peer.sin_port,
                       own.sin_port,
                       {peer.sin_addr.s_addr},
                       {own.sin_addr.s_addr},
                       0,
                       {INET_DIAG_NOCOOKIE, INET_DIAG_NOCOOKIE}};
    struct {
        nlmsghdr header;
        inet_diag_msg body;
    } answer{};
    static const Descriptor kernel(::socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG));
    if (send(kernel.get(), &request, sizeof request, 0) < 0 ||
        recv(kernel.get(), &answer, sizeof answer, 0) < 0)
        throw system_failure("cannot ask the kernel who owns a PMIx connection");
    // A socket that has been closed has no inode, and shows as root's. Without an exact match, the kernel
    // answers with a listener.
    const bool found = answer.header.nlmsg_type == SOCK_DIAG_BY_FAMILY && answer.body.idiag_inode != 0 &&
                       answer.body.id.idiag_dport == own.sin_port;
    return found ? std::optional(answer.body.idiag_uid) : std::nullopt;
}

void wake_at(int socket, int bytes) {
    setsockopt(socket, SOL_SOCKET, SO_RCVLOWAT, &bytes, sizeof bytes);
}

} // namespace

Doorman::Doorman(Loop& loop, Descriptor listener, Admit admit)
    : loop_(loop), listener_(std::move(listener)), admit_(std::move(admit)),
      watch_(loop, listener_.get(), Watch::For::reading, [this] { accept_visitor(); }) {}

void Doorman::accept_visitor() {
    Descriptor socket(accept4(listener_.get(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC));
    if (!socket && errno == EMFILE) throw system_failure("cannot accept a PMIx client");
    if (!socket || owner_of_peer(socket.get()) != geteuid()) return;
    if (visitors_.size() == max_visitors) visitors_.pop_front();
    visitors_.emplace_back().socket = std::move(socket);
    hear(std::prev(visitors_.end()));
}

void Doorman::hear(Visitors::iterator visitor) {
    const int socket = visitor->socket.get();
    std::array<char, max_introduction> seen;
    const ssize_t count = recv(socket, seen.data(), seen.size(), MSG_PEEK);
    // Unlike in all later messages, the size is in this machine's byte order.
    Header header{};
    if (count >= static_cast<ssize_t>(sizeof header)) std::memcpy(&header, seen.data(), sizeof header);
    const std::size_t needed = sizeof header + header.size;

    if (count >= static_cast<ssize_t>(needed)) {
        visitor->watch.reset();
        if (visitor->needed > 0) wake_at(socket, 1);
        const auto client = parse_introduction({seen.data() + sizeof header, header.size});
        if (client) admit_(std::move(visitor->socket), *client);
    } else if (needed <= seen.size() && needed > visitor->needed &&
               (count > 0 || (count < 0 && errno == EAGAIN))) {
        // Woken again before that many bytes are there, the visitor has hung up.
        visitor->needed = needed;
        wake_at(socket, static_cast<int>(needed));
        if (!visitor->watch)
            visitor->watch.emplace(loop_, socket, Watch::For::reading, [this, visitor] { hear(visitor); });
        return;
    }
    visitors_.erase(visitor);
}

} // namespace muster::shim::pmix
