#include <muster/hardware/latencies.hpp>
#include <muster/hardware/objects.hpp>
#include <muster/placement/device_choice.hpp>

#include <algorithm>
#include <limits>
#include <numeric>

namespace muster {
namespace {

/// By CPU number: how many levels above the CPU its way to the device turns, plus the latency.
std::vector<std::uint16_t> distances_to(const Topology& topology, const FabricDevice& device) {
    const Latencies latencies(topology);
    hwloc_obj_t home = hwloc_get_obj_covering_cpuset(topology.get(), CpuSet::parse(device.cpus).get());
    if (home == nullptr) home = hwloc_get_root_obj(topology.get());
    std::vector<std::uint16_t> distances(hwloc_bitmap_last(topology.cpus().get()) + 1);
    for (hwloc_obj_t cpu : objects_of(topology, HWLOC_OBJ_PU)) {
        const int levels = cpu->depth - hwloc_get_common_ancestor_obj(topology.get(), cpu, home)->depth;
        distances.at(cpu->os_index) = static_cast<std::uint16_t>(levels + latencies.between(cpu, home));
    }
    return distances;
}

/// Those of `candidates` for which `cost` is least.
std::vector<std::size_t> cheapest(std::vector<std::size_t> candidates, const std::vector<unsigned>& cost) {
    unsigned least = std::numeric_limits<unsigned>::max();
    for (const std::size_t candidate : candidates)
        least = std::min(least, cost[candidate]);
    std::erase_if(candidates, [&](std::size_t candidate) { return cost[candidate] != least; });
    return candidates;
}

/// Steps that share a node know nothing of each other, but they have different cores. Breaking ties by core
/// keeps them from all starting with the same device.
unsigned first_core(const Topology& topology, const CpuSet& mask) {
    hwloc_obj_t core =
        hwloc_get_next_obj_covering_cpuset_by_type(topology.get(), mask.get(), HWLOC_OBJ_CORE, nullptr);
    return core != nullptr ? core->logical_index : 0;
}

} // namespace

std::vector<DeviceChoice> choose_devices(const Topology& topology, const std::vector<FabricDevice>& devices,
                                         std::span<const CpuSet> masks) {
    std::vector<DeviceChoice> choices(masks.size());
    if (devices.empty()) return choices;
    std::vector<std::vector<std::uint16_t>> tables;
    tables.reserve(devices.size());
    for (const FabricDevice& device : devices)
        tables.push_back(distances_to(topology, device));

    const CpuSet all = topology.cpus();
    std::vector<std::size_t> usable = preferred_devices(devices);
    std::erase_if(usable, [&](std::size_t index) { return !is_active(devices[index]); });
    std::vector<std::vector<std::size_t>> nearest;
    for (std::size_t task = 0; task < masks.size(); ++task) {
        DeviceChoice& choice = choices[task];
        choice.bound = masks[task].intersects(all) && !masks[task].includes(all);
        const std::vector<unsigned> cpus = (choice.bound ? masks[task] & all : all).expand();
        std::vector<unsigned> totals;
        for (const auto& table : tables) {
            DeviceDistance& distance = choice.distances.emplace_back(DeviceDistance{UINT16_MAX, 0});
            unsigned& total = totals.emplace_back(0);
            for (const unsigned cpu : cpus) {
                distance = {std::min(distance.least, table[cpu]), std::max(distance.most, table[cpu])};
                total += table[cpu];
            }
        }
        nearest.push_back(choice.bound ? cheapest(usable, totals) : usable);
    }
    if (usable.empty()) return choices;

    // Tasks without a choice go first, so that the others can even out the load.
    std::vector<std::size_t> order(masks.size());
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(),
                     [&](std::size_t a, std::size_t b) { return nearest[a].size() < nearest[b].size(); });
    std::vector<unsigned> load(devices.size());
    for (const std::size_t task : order) {
        const std::vector<std::size_t> idlest = cheapest(nearest[task], load);
        const std::size_t device = idlest[first_core(topology, masks[task]) % idlest.size()];
        choices[task].device = device;
        ++load[device];
    }
    return choices;
}

} // namespace muster
