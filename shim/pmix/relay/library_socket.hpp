#pragma once

#include <muster/base/descriptor.hpp>

#include <cstdint>
#include <functional>

namespace muster::shim::pmix {

/// The way to the library, for the shim alone. OpenPMIx listens only on TCP, where it believes the user id
/// that a caller claims, admits tools unasked, and blocks on one that falls silent. So the shim defines
/// `listen`, and puts a Unix socket in place of the library's port. That is the only function of libc that it
/// replaces.
class LibrarySocket {
public:
    /// Runs `start`, which is to start the library. The socket is in `directory` only for a moment. Throws
    /// Error if the library has a port open afterwards. Call it before this process listens on any other.
    LibrarySocket(const std::string& directory, const std::function<void()>& start);

    /// The port that the library believes it listens on.
    [[nodiscard]] std::uint16_t port() const { return port_; }
    /// Write a whole handshake before the loop's next turn: the library blocks on it, on this very thread.
    [[nodiscard]] Descriptor connect() const;

private:
    Descriptor file_;
    std::uint16_t port_ = 0;
};

} // namespace muster::shim::pmix
