#include <muster/base/descriptor.hpp>
#include <muster/base/error.hpp>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

#include <array>
#include <tuple>

namespace muster {

Descriptor& Descriptor::operator=(Descriptor&& other) noexcept {
    const Descriptor replaced(std::exchange(fd_, other.release()));
    return *this;
}

Descriptor::~Descriptor() {
    if (fd_ >= 0) close(fd_);
}

std::string read_all(int fd, std::size_t limit) {
    std::string bytes;
    std::array<char, 16384> chunk;
    while (const ssize_t count = TEMP_FAILURE_RETRY(read(fd, chunk.data(), chunk.size()))) {
        if (count < 0) throw system_failure("cannot read it");
        bytes.append(chunk.data(), count);
        if (bytes.size() > limit) throw Error("it is larger than the limit of {} bytes", limit);
    }
    return bytes;
}

std::string read_file(const std::string& path, std::size_t limit) {
    const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
    if (!file) throw system_failure("cannot open {}", path);
    try {
        return read_all(file.get(), limit);
    } catch (const Error& error) {
        throw Error("{}: {}", path, error.what());
    }
}

void write_all(int fd, std::string_view bytes) {
    while (!bytes.empty()) {
        const ssize_t count = TEMP_FAILURE_RETRY(write(fd, bytes.data(), bytes.size()));
        if (count < 0) throw system_failure("cannot write {} bytes", bytes.size());
        bytes.remove_prefix(count);
    }
}

Descriptor memory_file(std::string_view bytes) {
    Descriptor file(memfd_create("muster", MFD_CLOEXEC));
    if (!file) throw system_failure("cannot create a file in memory");
    write_all(file.get(), bytes);
    lseek(file.get(), 0, SEEK_SET);
    return file;
}

std::pair<Descriptor, Descriptor> socket_pair(int type) {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, type | SOCK_CLOEXEC, 0, ends.data()) != 0)
        throw system_failure("cannot create a socket pair");
    return {Descriptor(ends[0]), Descriptor(ends[1])};
}

void keep_across_exec(int fd) {
    if (fcntl(fd, F_SETFD, 0) != 0) throw system_failure("cannot pass on descriptor {}", fd);
}

void say(std::string_view message, int fd) noexcept {
    const auto piece = [](std::string_view text) {
        return iovec{const_cast<char*>(text.data()), text.size()};
    };
    const std::array line{piece("muster: "), piece(message), piece("\n")};
    std::ignore = TEMP_FAILURE_RETRY(writev(fd, line.data(), line.size()));
}

} // namespace muster
