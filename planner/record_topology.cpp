// muster-record-topology [SITE-ARGUMENT...]
//
// The plugin runs this as root when slurmd starts, and does not wait for it.
#include <muster/base/descriptor.hpp>
#include <muster/base/site.hpp>
#include <muster/base/text.hpp>
#include <muster/hardware/node_topology.hpp>

#include <sys/utsname.h>

using namespace muster;

namespace {

/// slurmd does not tell its plugins the node's name. Where that is not the host's, the record of the site's
/// file goes unused, and steps read the right file themselves.
std::string short_host_name() {
    utsname system{};
    uname(&system);
    return std::string(split(system.nodename, '.').front());
}

} // namespace

int main(int argc, char** argv) {
    try {
        record_node_topology("");
        const Site site = parse_site(std::vector<std::string>(argv + 1, argv + argc));
        if (!site.topology.empty()) record_node_topology(topology_file(site.topology, short_host_name()));
        return 0;
    } catch (const std::exception& error) {
        say(error.what());
        return 1;
    }
}
