#include "library_socket.hpp"

#include <muster/base/error.hpp>
#include <muster/base/tcp.hpp>
#include <muster/base/text.hpp>

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#include <filesystem>

namespace muster::shim::pmix {
namespace {

/// While the library starts: the socket that is to replace its own, and then the port that it had.
int replacement = -1;
std::uint16_t replaced_port = 0;

/// By way of a descriptor, since TMPDIR can be longer than an address, and may be emptied while the step
/// runs.
sockaddr_un address_through(const Descriptor& file, std::string_view rest) {
    sockaddr_un address{AF_UNIX};
    formatted("/proc/self/fd/{}{}", file.get(), rest).copy(address.sun_path, sizeof address.sun_path - 1);
    return address;
}

int option_of(int fd, int option) {
    int value = 0;
    socklen_t size = sizeof value;
    return getsockopt(fd, SOL_SOCKET, option, &value, &size) == 0 ? value : 0;
}

void require_no_open_port() {
    for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd"))
        if (const int fd = parse_number<int>(entry.path().filename().native()).value_or(-1);
            option_of(fd, SO_ACCEPTCONN) != 0 && option_of(fd, SO_DOMAIN) != AF_UNIX)
            throw Error(
                "OpenPMIx keeps port {} open, on which any user could pose as a rank; build OpenPMIx as a shared "
                "library that calls libc's listen()",
                own_port(fd));
}

} // namespace

LibrarySocket::LibrarySocket(const std::string& directory, const std::function<void()>& start) {
    const Descriptor parent(open(directory.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
    const Descriptor listener(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
    const sockaddr_un address = address_through(parent, "/library");
    if (bind(listener.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0)
        file_ = Descriptor(open(address.sun_path, O_PATH | O_CLOEXEC));
    if (!file_) throw system_failure("cannot make a socket in {}", directory);
    unlink(address.sun_path);

    replacement = listener.get();
    start();
    require_no_open_port();
    if (std::exchange(replacement, -1) >= 0) throw Error("OpenPMIx has not begun to listen");
    port_ = replaced_port;
}

Descriptor LibrarySocket::connect() const {
    Descriptor connection(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
    const sockaddr_un address = address_through(file_, "");
    if (!connection ||
        ::connect(connection.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0)
        throw system_failure("cannot reach OpenPMIx");
    return connection;
}

// Under a name of its own, so that it does not clash with the declaration in libc's header.
__attribute__((visibility("default"))) int replaced_listen(int fd, int backlog) __asm__("listen");

int replaced_listen(int fd, int backlog) {
    if (replacement >= 0) {
        replaced_port = own_port(fd);
        if (dup3(std::exchange(replacement, -1), fd, O_CLOEXEC) < 0) return -1;
        backlog = SOMAXCONN;
    }
    return static_cast<int>(syscall(SYS_listen, fd, backlog));
}

} // namespace muster::shim::pmix
