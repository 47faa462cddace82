#pragma once

#include <string>
#include <string_view>
#include <utility>

namespace muster {

/// Owns a file descriptor.
class Descriptor {
public:
    Descriptor() = default;
    explicit Descriptor(int fd) : fd_(fd) {}
    Descriptor(Descriptor&& other) noexcept : fd_(other.release()) {}
    Descriptor& operator=(Descriptor&& other) noexcept;
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;
    ~Descriptor();

    [[nodiscard]] int get() const { return fd_; }
    int release() { return std::exchange(fd_, -1); }
    explicit operator bool() const { return fd_ >= 0; }

private:
    int fd_ = -1;
};

// These throw Error. The descriptors that they make close on exec.

/// Reads to the end of the file. More than `limit` bytes is an error.
std::string read_all(int fd, std::size_t limit = std::string::npos);
/// The same, with errors that name `path`.
std::string read_file(const std::string& path, std::size_t limit = std::string::npos);
void write_all(int fd, std::string_view bytes);

/// A nameless file in memory that holds `bytes`, positioned at its start.
Descriptor memory_file(std::string_view bytes);
/// Two connected Unix sockets of `type`, such as SOCK_STREAM.
std::pair<Descriptor, Descriptor> socket_pair(int type);
/// Lets the program that this process executes next inherit `fd`.
void keep_across_exec(int fd);

/// Writes "muster: MESSAGE" as one line, in one write. A closed stream is not an error.
void say(std::string_view message, int fd = 2) noexcept;

} // namespace muster
