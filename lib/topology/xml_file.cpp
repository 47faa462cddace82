#include "loading.hpp"

#include <muster/descriptor.hpp>
#include <muster/error.hpp>
#include <muster/process.hpp>

#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

namespace muster {
namespace {

/// A node with 2,000 hardware threads takes 3 MB.
constexpr std::size_t largest_file = 32U << 20;

/// Without what editors add. hwloc's own parser refuses all of it, and with libxml2 hwloc stops reading an
/// element at the first comment in it.
std::string plain_xml(std::string_view xml) {
    if (xml.starts_with("\xEF\xBB\xBF")) xml.remove_prefix(3);
    std::string plain;
    for (std::size_t start = 0; (start = xml.find("<!--")) != std::string_view::npos;) {
        const std::size_t end = xml.find("-->", start);
        if (end == std::string_view::npos) break;
        plain += xml.substr(0, start);
        xml.remove_prefix(end + 3);
    }
    plain += xml;
    std::erase(plain, '\r');
    return plain.erase(0, plain.find_first_not_of(" \t\n"));
}

/// In a child process: checks `xml`, and writes it to `output` in hwloc's own words.
[[noreturn]] void rewrite(const std::string& xml, int output) noexcept {
    prctl(PR_SET_DUMPABLE, 0);
    close(STDERR_FILENO);
    try {
        const auto topology = load_xml(plain_xml(xml), {.plugins = HwlocEnvironment::Plugins::xml_parser});
        if (!topology || hwloc_bitmap_last(topology->cpus().get()) >= static_cast<int>(CpuSet::limit))
            _exit(1);
        const std::string packed = topology->pack();
        hwloc_topology_check(Topology::unpack(packed).get());
        write_all(output, packed);
        _exit(0);
    } catch (const std::exception&) {
        _exit(1);
    }
}

} // namespace

// hwloc trusts its input, and aborts or crashes on XML that is well formed but inconsistent.
std::string read_topology_file(const std::string& path) {
    const std::string xml = read_file(path, largest_file);
    auto [ours, theirs] = socket_pair(SOCK_STREAM);
    const pid_t child = fork();
    if (child < 0) throw system_failure("cannot start a process to read {}", path);
    if (child == 0) rewrite(xml, theirs.get());
    theirs = Descriptor();
    std::string packed = read_all(ours.get());
    if (wait_for_process(child) != 0)
        throw Error("{} is not a whole hwloc XML topology; write one with \"lstopo FILE.xml\"", path);
    return packed;
}

Topology Topology::from_file(const std::string& path) {
    return unpack(read_topology_file(path));
}

} // namespace muster
