#include "socket_owner.hpp"

#include <muster/base/descriptor.hpp>
#include <muster/base/error.hpp>

#include <arpa/inet.h>
#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>

namespace muster::shim::pmix {
namespace {

namespace fs = std::filesystem;

std::optional<inet_diag_msg> describe_peer(int socket) {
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
    return found ? std::optional(answer.body) : std::nullopt;
}

} // namespace

std::optional<uid_t> owner_of_peer(int socket) {
    const auto peer = describe_peer(socket);
    return peer ? std::optional(peer->idiag_uid) : std::nullopt;
}

std::optional<fs::path> directory_of_peer(int socket) {
    const auto peer = describe_peer(socket);
    if (!peer) return std::nullopt;
    const fs::path wanted = formatted("socket:[{}]", peer->idiag_inode);
    std::error_code ignored; // Processes come and go, and most are other users'.
    for (fs::directory_iterator process("/proc", ignored), end; process != end; process.increment(ignored))
        for (fs::directory_iterator fd(process->path() / "fd", ignored); fd != end; fd.increment(ignored))
            if (fs::read_symlink(*fd, ignored) == wanted) return process->path() / "cwd";
    return std::nullopt;
}

} // namespace muster::shim::pmix
