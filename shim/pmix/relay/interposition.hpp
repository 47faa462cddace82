#pragma once

#include <muster/base/descriptor.hpp>

#include <sys/uio.h>

#include <cstdint>
#include <span>

// The shim defines five functions of libc, and so stands between OpenPMIx and its sockets. The library has no
// hook for vetting a connection, and tells its host neither who is waiting nor what is to be cleaned up.
namespace muster::shim::pmix {

/// The library's next listening socket is replaced by a queue, which hand_to_library() fills.
void expect_library_listener();
/// The port that the library believes it listens on.
std::uint16_t library_port();
void hand_to_library(Descriptor connection);

/// Sees the reads, gathered writes and closes of one thread.
class SocketObserver {
public:
    virtual ~SocketObserver() = default;

    virtual void has_read(int fd, std::span<char> bytes) noexcept = 0;
    /// Says whether it has sent something else in their place.
    virtual bool will_write(int fd, std::span<const iovec> pieces) noexcept = 0;
    virtual void will_close(int fd) noexcept = 0;
};

void observe_this_thread(SocketObserver& observer);

} // namespace muster::shim::pmix
