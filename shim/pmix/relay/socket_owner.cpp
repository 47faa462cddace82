#include "socket_owner.hpp"

#include <muster/base/descriptor.hpp>
#include <muster/base/format.hpp>
#include <muster/base/text.hpp>

#include <arpa/inet.h>
#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>

#include <filesystem>
#include <fstream>
#include <sstream>

namespace muster::shim::pmix {
namespace {

namespace fs = std::filesystem;

struct Ends {
    sockaddr_in own{};
    sockaddr_in peer{};
};

std::optional<PeerSocket> ask_tcp_diag(const Ends& ends) {
    struct {
        nlmsghdr header;
        inet_diag_req_v2 body;
    } request{{sizeof request, SOCK_DIAG_BY_FAMILY, NLM_F_REQUEST}, {AF_INET, IPPROTO_TCP}};
    request.body.id = {ends.peer.sin_port,
                       ends.own.sin_port,
                       {ends.peer.sin_addr.s_addr},
                       {ends.own.sin_addr.s_addr},
                       0,
                       {INET_DIAG_NOCOOKIE, INET_DIAG_NOCOOKIE}};
    struct {
        nlmsghdr header;
        inet_diag_msg body;
    } answer{};
    static const Descriptor kernel(::socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG));
    if (send(kernel.get(), &request, sizeof request, 0) < 0 ||
        recv(kernel.get(), &answer, sizeof answer, 0) < 0)
        return std::nullopt;
    // Without an exact match, the kernel answers with a listener.
    if (answer.header.nlmsg_type != SOCK_DIAG_BY_FAMILY || answer.body.id.idiag_dport != ends.own.sin_port)
        return std::nullopt;
    return PeerSocket{answer.body.idiag_uid, answer.body.idiag_inode};
}

std::optional<PeerSocket> search_tcp_table(const Ends& ends) {
    const std::string wanted =
        formatted(": {:08X}:{:04X} {:08X}:{:04X} ", ends.peer.sin_addr.s_addr, ntohs(ends.peer.sin_port),
                  ends.own.sin_addr.s_addr, ntohs(ends.own.sin_port));
    std::ifstream table("/proc/net/tcp");
    for (std::string line; std::getline(table, line);) {
        const std::size_t start = line.find(wanted);
        if (start == std::string::npos) continue;
        std::istringstream fields(line.substr(start + wanted.size()));
        PeerSocket found;
        // The state, the queues, the timer and the retransmissions come first, and the probes in between.
        if (std::string other;
            fields >> other >> other >> other >> other >> found.owner >> other >> found.inode)
            return found;
    }
    return std::nullopt;
}

bool holds(const fs::path& process, const fs::path& socket) {
    std::error_code ignored; // Processes come and go, and most are other users'.
    for (fs::directory_iterator fd(process / "fd", ignored), end; fd != end; fd.increment(ignored))
        if (fs::read_symlink(*fd, ignored) == socket) return true;
    return false;
}

} // namespace

std::optional<PeerSocket> peer_of_connection(int socket) {
    Ends ends;
    socklen_t size = sizeof ends.own;
    if (getsockname(socket, reinterpret_cast<sockaddr*>(&ends.own), &size) != 0 ||
        getpeername(socket, reinterpret_cast<sockaddr*>(&ends.peer), &size) != 0)
        return std::nullopt;

    // A kernel without the module tcp_diag answers as it does for a socket that is gone. The table is slow to
    // read, and can skip a line when other sockets close meanwhile.
    static bool has_tcp_diag = false;
    constexpr int readings = 3;
    std::optional<PeerSocket> peer = ask_tcp_diag(ends);
    has_tcp_diag = has_tcp_diag || peer;
    for (int reading = 0; !peer && !has_tcp_diag && reading < readings; ++reading)
        peer = search_tcp_table(ends);
    // A socket that has been closed has no inode, and shows as root's.
    return peer && peer->inode != 0 ? peer : std::nullopt;
}

std::optional<pid_t> holder_of(const PeerSocket& socket, pid_t task) {
    const fs::path wanted = formatted("socket:[{}]", socket.inode);
    for (std::vector<pid_t> likely{task}; !likely.empty();) {
        const pid_t process = likely.back();
        likely.pop_back();
        if (holds(formatted("/proc/{}", process), wanted)) return process;
        std::ifstream children(formatted("/proc/{0}/task/{0}/children", process));
        for (pid_t child = 0; children >> child;)
            likely.push_back(child);
    }
    std::error_code ignored;
    for (fs::directory_iterator entry("/proc", ignored), end; entry != end; entry.increment(ignored))
        if (const auto process = parse_number<pid_t>(entry->path().filename().native());
            process && holds(*entry, wanted))
            return process;
    return std::nullopt;
}

} // namespace muster::shim::pmix
