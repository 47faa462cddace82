#include "claims.hpp"

#include <muster/base/error.hpp>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <string>

namespace muster::planner {

// A claim is a lock on one byte of /dev/null: the kernel releases it however its owner ends, one descriptor
// holds any number, and there is no file to make safely or to leave behind.
bool claim_node(std::uint32_t job, NodeIndex node) {
    static const int locks = open("/dev/null", O_WRONLY); // Stays open across exec.
    // Containers may share the device, while their job ids mean different clusters' jobs.
    struct stat network {};
    stat("/proc/self/ns/net", &network);
    const std::size_t key = std::hash<std::string>{}(formatted("{} {} {}", network.st_ino, getuid(), job));
    constexpr std::uint64_t regions = (std::uint64_t{1} << 62) / max_nodes;
    const struct flock byte {
        .l_type = F_WRLCK, .l_whence = SEEK_SET,
        .l_start = static_cast<off_t>(key % regions * max_nodes + number(node)), .l_len = 1
    };
    if (fcntl(locks, F_OFD_SETLK, &byte) == 0) return true;
    if (errno == EAGAIN || errno == EACCES) return false;
    throw system_failure("cannot claim an empty node");
}

} // namespace muster::planner
