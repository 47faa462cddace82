#pragma once

#include <sys/types.h>

#include <optional>

// What the kernel knows of the other end of a loopback connection. There is nothing once that has closed.
namespace muster::shim::pmix {

struct PeerSocket {
    uid_t owner = 0; ///< As this process sees it, whatever user namespace the peer is in.
    ino_t inode = 0;
};

std::optional<PeerSocket> peer_of_connection(int socket);
/// A process that holds the socket. It is soon found if it is `task` or descends from that; otherwise this
/// searches all of /proc.
std::optional<pid_t> holder_of(const PeerSocket& socket, pid_t task);

} // namespace muster::shim::pmix
