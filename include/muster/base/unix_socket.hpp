#pragma once

#include <muster/base/descriptor.hpp>

#include <sys/socket.h>

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

// Unix sockets: small packets that carry descriptors, and rendezvous by abstract name.
namespace muster {

struct Packet {
    std::string bytes;
    std::vector<Descriptor> descriptors;
};

/// `bytes` must not be empty. Says whether the peer was still there; it never raises SIGPIPE.
bool send_packet(int socket, std::string_view bytes, std::span<const int> descriptors = {});
/// Nothing at the end of the stream, or if `flags` has MSG_DONTWAIT and no packet is there.
std::optional<Packet> receive_packet(int socket, int flags = 0, std::size_t max_size = 256);

/// Says whether `fd` has become readable in time. Time spent suspended does not count, since a suspended
/// job is healthy.
bool wait_readable(int fd, std::optional<std::uint32_t> seconds);

/// Empty if the name is taken. With an empty name, the kernel picks one.
Descriptor listen_by_name(const std::string& name);
std::string name_of(int listener);
/// Empty if nobody listens there.
Descriptor connect_by_name(const std::string& name);
/// What the kernel knows of the process at the other end.
ucred peer_of(int socket);

} // namespace muster
