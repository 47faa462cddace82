#include <muster/base/error.hpp>
#include <muster/base/unix_socket.hpp>

#include <poll.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <cstring>

namespace muster {
namespace {

constexpr std::size_t max_descriptors = 4;

struct alignas(cmsghdr) Control : std::array<char, CMSG_SPACE(max_descriptors * sizeof(int))> {};

constexpr socklen_t name_offset = offsetof(sockaddr_un, sun_path) + 1;

/// Calls bind or connect with an abstract address on a new socket. Empty if that fails with `expected`.
template <class Call>
Descriptor open_by_name(const std::string& name, Call call, int expected) {
    sockaddr_un address{.sun_family = AF_UNIX};
    if (name.size() > sizeof address - name_offset) throw Error("the socket name \"{}\" is too long", name);
    name.copy(address.sun_path + 1, name.size());
    const socklen_t size = name.empty() ? sizeof(sa_family_t) : name_offset + name.size();
    Descriptor socket(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
    if (socket && TEMP_FAILURE_RETRY(call(socket.get(), reinterpret_cast<sockaddr*>(&address), size)) == 0)
        return socket;
    if (errno == expected) return {};
    throw system_failure("cannot open the Unix socket @{}", name);
}

} // namespace

bool send_packet(int socket, std::string_view bytes, std::span<const int> descriptors) {
    iovec data{const_cast<char*>(bytes.data()), bytes.size()};
    Control control{};
    msghdr message{.msg_iov = &data, .msg_iovlen = 1};
    if (!descriptors.empty()) {
        message.msg_control = control.data();
        message.msg_controllen = CMSG_SPACE(descriptors.size_bytes());
        cmsghdr* header = CMSG_FIRSTHDR(&message);
        *header = {CMSG_LEN(descriptors.size_bytes()), SOL_SOCKET, SCM_RIGHTS};
        std::memcpy(CMSG_DATA(header), descriptors.data(), descriptors.size_bytes());
    }
    return TEMP_FAILURE_RETRY(sendmsg(socket, &message, MSG_NOSIGNAL)) > 0;
}

std::optional<Packet> receive_packet(int socket, int flags, std::size_t max_size) {
    Packet packet{.bytes = std::string(max_size, '\0')};
    iovec data{packet.bytes.data(), max_size};
    Control control{};
    msghdr message{
        .msg_iov = &data, .msg_iovlen = 1, .msg_control = control.data(), .msg_controllen = control.size()};
    const ssize_t count = TEMP_FAILURE_RETRY(recvmsg(socket, &message, flags | MSG_CMSG_CLOEXEC));
    if (count <= 0) return std::nullopt;
    packet.bytes.resize(count);
    if (cmsghdr* header = CMSG_FIRSTHDR(&message); header != nullptr && header->cmsg_type == SCM_RIGHTS) {
        std::vector<int> fds((header->cmsg_len - CMSG_LEN(0)) / sizeof(int));
        std::memcpy(fds.data(), CMSG_DATA(header), fds.size() * sizeof(int));
        for (const int fd : fds)
            packet.descriptors.emplace_back(fd);
    }
    return packet;
}

bool wait_readable(int fd, std::optional<std::uint32_t> seconds) {
    // A second at a time: however long a suspension lasts, it uses up only one.
    pollfd watched{fd, POLLIN, 0};
    for (std::uint32_t waited = 0; !seconds || waited < *seconds; ++waited)
        if (poll(&watched, 1, seconds ? 1000 : -1) > 0) return true;
    return false;
}

Descriptor listen_by_name(const std::string& name) {
    Descriptor socket = open_by_name(name, bind, EADDRINUSE);
    if (socket && listen(socket.get(), SOMAXCONN) != 0) throw system_failure("cannot listen on @{}", name);
    return socket;
}

std::string name_of(int listener) {
    sockaddr_un address{};
    socklen_t size = sizeof address;
    if (getsockname(listener, reinterpret_cast<sockaddr*>(&address), &size) != 0 || size < name_offset)
        throw Error("descriptor {} is not a named Unix socket", listener);
    return {address.sun_path + 1, size - name_offset};
}

Descriptor connect_by_name(const std::string& name) {
    return open_by_name(name, connect, ECONNREFUSED);
}

ucred peer_of(int socket) {
    ucred peer{};
    socklen_t size = sizeof peer;
    if (getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0)
        throw system_failure("cannot tell who is at the other end of a socket");
    return peer;
}

} // namespace muster
