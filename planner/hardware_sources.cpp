#include "hardware_sources.hpp"

#include "probe.hpp"

#include <muster/hardware/node_topology.hpp>

#include <map>
#include <unordered_map>

namespace muster::planner {
namespace {

/// Keeps one Hardware for all nodes that are alike.
class Kinds {
public:
    const Hardware* of(const std::string& signature, const Topology& topology, const CpuSet& granted,
                       const std::vector<FabricDevice>& devices, bool is_real) {
        std::vector<bool> active;
        active.reserve(devices.size());
        for (const FabricDevice& device : devices)
            active.push_back(is_active(device));
        return &kinds_
                    .try_emplace({signature, granted, active}, Hardware{topology, granted, devices, is_real})
                    .first->second;
    }

private:
    std::map<std::tuple<std::string, CpuSet, std::vector<bool>>, Hardware> kinds_;
};

struct Knowledge {
    Kinds kinds;
    std::unordered_map<std::string, const Hardware*> known;
};

} // namespace

HardwareSource probed_hardware(const JobRecord& job, Environment environment,
                               const Installation& installation) {
    environment["SLURM_JOB_ID"] = std::to_string(job.id);
    return [=, component = job.component,
            state = std::make_shared<Knowledge>()](const std::vector<std::string>& names) {
        std::vector<std::string> unknown;
        for (const std::string& name : names)
            if (state->known.try_emplace(name).second) unknown.push_back(name);
        const Inventory inventory =
            unknown.empty() ? Inventory{} : probe_nodes({unknown, component}, environment, installation);
        std::vector<std::string> signatures;
        for (const Topology& kind : inventory.kinds)
            signatures.push_back(kind.signature());
        for (const NodeHardware& node : inventory.nodes)
            state->known[node.name] =
                state->kinds.of(signatures.at(node.kind), inventory.kinds[node.kind],
                                CpuSet::parse(node.granted_cpus), node.devices, node.is_real);
        std::vector<const Hardware*> hardware;
        hardware.reserve(names.size());
        for (const std::string& name : names)
            hardware.push_back(state->known.at(name));
        return hardware;
    };
}

HardwareSource hardware_from_files(const std::string& path) {
    return [=, state = std::make_shared<Knowledge>()](const std::vector<std::string>& names) {
        std::vector<const Hardware*> hardware;
        for (const std::string& name : names) {
            const std::string file = topology_file(path, name);
            const Hardware*& kind = state->known[file];
            if (kind == nullptr) {
                const Topology topology = Topology::from_file(file);
                kind = state->kinds.of(topology.signature(), topology, topology.cpus(),
                                       fabric_devices(topology), false);
            }
            hardware.push_back(kind);
        }
        return hardware;
    };
}

} // namespace muster::planner
