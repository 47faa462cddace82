#include "interposition.hpp"

#include <muster/base/error.hpp>
#include <muster/base/tcp.hpp>

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>

namespace muster::shim::pmix {
namespace {

thread_local SocketObserver* observer = nullptr;

bool expecting_listener = false;
std::uint16_t listener_port = 0;
/// A pipe of descriptor numbers. OpenPMIx 4 accepts on a thread of its own.
std::array<int, 2> queue{-1, -1};

template <class Function>
Function* libc(const char* name) {
    return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

} // namespace

void expect_library_listener() {
    if (pipe2(queue.data(), O_CLOEXEC) != 0) throw system_failure("cannot create a pipe");
    expecting_listener = true;
}

std::uint16_t library_port() {
    if (expecting_listener) throw Error("OpenPMIx has opened no port");
    return listener_port;
}

void hand_to_library(Descriptor connection) {
    const int fd = connection.release();
    write_all(queue[1], {reinterpret_cast<const char*>(&fd), sizeof fd});
}

void observe_this_thread(SocketObserver& new_observer) {
    observer = &new_observer;
}

// Under names of their own, so that they do not clash with the declarations in libc's headers.
#pragma GCC visibility push(default)
int interposed_listen(int fd, int backlog) __asm__("listen");
int interposed_accept(int fd, sockaddr* address, socklen_t* size) __asm__("accept");
ssize_t interposed_read(int fd, void* buffer, std::size_t size) __asm__("read");
ssize_t interposed_writev(int fd, const iovec* pieces, int count) __asm__("writev");
int interposed_close(int fd) __asm__("close");
#pragma GCC visibility pop

int interposed_listen(int fd, int backlog) {
    static auto* const real = libc<int(int, int)>("listen");
    if (!std::exchange(expecting_listener, false)) return real(fd, backlog);
    listener_port = own_port(fd);
    return dup3(queue[0], fd, O_CLOEXEC) < 0 ? -1 : 0;
}

/// Only the library calls this; Muster's own code uses accept4.
int interposed_accept(int fd, sockaddr* address, socklen_t* size) {
    int connection = -1;
    if (interposed_read(fd, &connection, sizeof connection) > 0) getpeername(connection, address, size);
    return connection;
}

ssize_t interposed_read(int fd, void* buffer, std::size_t size) {
    static auto* const real = libc<ssize_t(int, void*, std::size_t)>("read");
    const ssize_t count = real(fd, buffer, size);
    if (observer != nullptr && count > 0)
        observer->has_read(fd, {static_cast<char*>(buffer), static_cast<std::size_t>(count)});
    return count;
}

ssize_t interposed_writev(int fd, const iovec* pieces, int count) {
    static auto* const real = libc<ssize_t(int, const iovec*, int)>("writev");
    const std::span all(pieces, count);
    if (observer == nullptr || !observer->will_write(fd, all)) return real(fd, pieces, count);
    ssize_t size = 0;
    for (const iovec& piece : all)
        size += static_cast<ssize_t>(piece.iov_len);
    return size;
}

int interposed_close(int fd) {
    static auto* const real = libc<int(int)>("close");
    if (observer != nullptr) observer->will_close(fd);
    return real(fd);
}

} // namespace muster::shim::pmix
