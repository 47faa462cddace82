#include "probe_task.hpp"

#include "probe_protocol.hpp"

#include <muster/base/descriptor.hpp>
#include <muster/hardware/node_topology.hpp>
#include <muster/protocol/probe_variables.hpp>

#include <unistd.h>

#include <array>

namespace muster::planner {
namespace {

/// Reads names until it finds `node`, or there are no more.
bool is_asked_for_topology(const std::string& node) {
    std::string names = "\n";
    std::array<char, 4096> chunk;
    while (names.find("\n" + node + "\n") == std::string::npos) {
        const ssize_t count = read(STDIN_FILENO, chunk.data(), chunk.size());
        if (count <= 0) return false;
        names.append(chunk.data(), count);
    }
    return true;
}

void report(const std::string& node, const std::string& site_topology) {
    const auto send = [&](const ProbeMessage& message) {
        write_all(STDOUT_FILENO, message_lines(node, message));
    };
    try {
        const NodeTopology own = load_node_topology(topology_file(site_topology, node));
        const bool is_real = site_topology.empty() || own.topology.is_this_machine();
        send(Summary{own.topology.signature(), own.topology.physical_memory(),
                     current_fabric_devices(own.topology),
                     (is_real ? affinity_of(0) : own.topology.cpus()).text(), is_real});
        if (is_asked_for_topology(node)) send(PackedTopology{own.packed});
    } catch (const std::exception& error) {
        send(ProbeFailure{error.what()});
    }
}

} // namespace

void run_probe_task(const Environment& environment) {
    report(lookup(environment, "SLURMD_NODENAME").value_or(""),
           lookup(environment, probe_topology_variable).value_or(""));
}

} // namespace muster::planner
