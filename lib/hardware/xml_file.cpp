#include "loading.hpp"

#include <muster/base/descriptor.hpp>
#include <muster/base/error.hpp>
#include <muster/base/process.hpp>
#include <muster/hardware/objects.hpp>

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

/// What Muster relies on. hwloc_topology_check() asks for more, such as unique gp_index values, and would
/// refuse edited files that every other program reads.
bool is_sound(const Topology& topology) {
    CpuSet seen;
    for (hwloc_obj_t cpu : objects_of(topology, HWLOC_OBJ_PU)) {
        if (cpu->os_index >= CpuSet::limit || seen.contains(cpu->os_index) ||
            hwloc_bitmap_weight(cpu->cpuset) != 1 || hwloc_bitmap_isset(cpu->cpuset, cpu->os_index) == 0)
            return false;
        seen.add(cpu->os_index);
        for (hwloc_obj_t inner = cpu; inner->parent != nullptr; inner = inner->parent)
            if (hwloc_bitmap_isincluded(inner->cpuset, inner->parent->cpuset) == 0) return false;
    }
    return !seen.empty() && seen == topology.cpus() &&
           hwloc_get_root_obj(topology.get())->type == HWLOC_OBJ_MACHINE;
}

/// In a child process: checks `xml`, and writes it to `output` in hwloc's own words.
[[noreturn]] void rewrite(const std::string& xml, int output) noexcept {
    prctl(PR_SET_DUMPABLE, 0);
    close(STDERR_FILENO);
    try {
        const auto topology = load_xml(plain_xml(xml), {.plugins = HwlocEnvironment::Plugins::xml_parser});
        if (!topology) _exit(1);
        const std::string packed = topology->pack();
        if (!is_sound(Topology::unpack(packed))) _exit(1);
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
