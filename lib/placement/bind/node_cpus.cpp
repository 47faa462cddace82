#include "node_cpus.hpp"

#include <muster/base/error.hpp>
#include <muster/base/text.hpp>
#include <muster/request/cpu_list.hpp>
#include <muster/request/policy.hpp>

#include <algorithm>

namespace muster {
namespace {

constexpr std::array<hwloc_obj_type_t, 8> hwloc_types = {
    HWLOC_OBJ_MACHINE, HWLOC_OBJ_PACKAGE, HWLOC_OBJ_NUMANODE, HWLOC_OBJ_L3CACHE,
    HWLOC_OBJ_L2CACHE, HWLOC_OBJ_L1CACHE, HWLOC_OBJ_CORE,     HWLOC_OBJ_PU};

std::vector<CpuSet> needed_objects(const Topology& topology, Level level, const CpuSet& within) {
    auto objects = objects_of(topology, level, within);
    if (objects.empty())
        throw Error("the topology has no {}; `muster topo show` lists what it has", level_name(level));
    return objects;
}

CpuSet first_threads(const Topology& topology, const CpuSet& cpus, std::uint32_t per_core) {
    if (per_core == 0) return cpus;
    CpuSet kept;
    for (const CpuSet& core : objects_of(topology, Level::core, cpus)) {
        const std::vector<unsigned> threads = core.expand();
        for (std::size_t i = 0; i < threads.size() && i < per_core; ++i)
            kept.add(threads[i]);
    }
    return kept;
}

/// A --cpu-set may name CPUs that this node lacks, because others may have them.
std::vector<CpuSet> only_listed(std::vector<CpuSet> cpus, const BindingPolicy& policy) {
    if (policy.cpu_set.empty()) return cpus;
    const auto ranges = parse_index_ranges(policy.cpu_set);
    std::vector<CpuSet> kept;
    for (std::size_t i = 0; i < cpus.size(); ++i)
        if (std::any_of(ranges.begin(), ranges.end(),
                        [&](IndexRange range) { return range.first <= i && i <= range.last; }))
            kept.push_back(std::move(cpus[i]));
    if (kept.empty())
        throw Error("--cpu-set={} leaves no CPU; the step has {} there (0-{})", policy.cpu_set,
                    count_of(cpus.size(), cpu_noun(policy)), cpus.size() - 1);
    return kept;
}

/// The position of the first of `sets` that meets `cpu`, or their number.
std::size_t position_in(const std::vector<CpuSet>& sets, const CpuSet& cpu) {
    return std::find_if(sets.begin(), sets.end(), [&](const CpuSet& set) { return set.intersects(cpu); }) -
           sets.begin();
}

/// The indexes of the CPUs that meet `rings`, those of an earlier ring first.
std::vector<std::size_t> members(const std::vector<CpuSet>& cpus, const std::vector<CpuSet>& rings) {
    std::vector<std::size_t> indexes;
    CpuSet seen;
    for (const CpuSet& ring : rings) {
        for (std::size_t i = 0; i < cpus.size(); ++i)
            if (ring.intersects(cpus[i]) && !seen.intersects(cpus[i])) indexes.push_back(i);
        seen |= ring;
    }
    return indexes;
}

} // namespace

std::vector<CpuSet> objects_of(const Topology& topology, Level level, const CpuSet& within) {
    std::vector<CpuSet> objects;
    CpuSet covered;
    for (hwloc_obj_t object = nullptr;
         (object = hwloc_get_next_obj_by_type(topology.get(), hwloc_types.at(number(level)), object)) !=
         nullptr;) {
        // High-bandwidth and CXL memory are further NUMA nodes over the same CPUs.
        CpuSet cpus = CpuSet(object->cpuset) & within;
        if (cpus.empty() || cpus.intersects(covered)) continue;
        covered |= cpus;
        objects.push_back(std::move(cpus));
    }
    // Some virtual machines do not say which threads share a core or a package.
    if (objects.empty() && level == Level::core) return objects_of(topology, Level::hwthread, within);
    if (objects.empty() && level == Level::package) return objects_of(topology, Level::node, within);
    return objects;
}

NodeCpus view_node(const Hardware& hardware, const BindingPolicy& policy) {
    const Topology& topology = hardware.topology;
    const CpuSet granted = first_threads(topology, hardware.granted, policy.threads_per_core);
    NodeCpus view;
    view.cpus = only_listed(needed_objects(topology, cpu_level(policy), granted), policy);
    CpuSet usable;
    for (const CpuSet& cpu : view.cpus)
        usable |= cpu;

    const auto packages = objects_of(topology, Level::package, granted);
    const auto bound = policy.required ? needed_objects(topology, policy.bind, usable)
                                       : objects_of(topology, policy.bind, usable);
    for (const CpuSet& cpu : view.cpus) {
        const std::size_t object = position_in(bound, cpu);
        view.packages.push_back(position_in(packages, cpu));
        view.masks.push_back(object < bound.size() ? bound[object] : usable);
    }
    if (policy.device.empty())
        for (const CpuSet& object : needed_objects(topology, policy.map, usable))
            view.objects.push_back(members(view.cpus, {object}));
    else
        for (const auto& rings : rings_around(hardware, policy.device))
            view.objects.push_back(members(view.cpus, rings));
    return view;
}

} // namespace muster
