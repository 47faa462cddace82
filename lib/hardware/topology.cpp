#include "loading.hpp"

#include <muster/base/error.hpp>

namespace muster {

Topology::Topology(hwloc_topology_t loaded) : handle_(loaded, hwloc_topology_destroy) {}

std::string Topology::pack() const {
    const HwlocEnvironment environment;
    char* buffer = nullptr;
    int size = 0;
    if (hwloc_topology_export_xmlbuffer(get(), &buffer, &size, 0) != 0)
        throw system_failure("cannot write a topology as XML");
    std::string xml = buffer;
    hwloc_free_xmlbuffer(get(), buffer);
    return xml;
}

Topology Topology::restricted_to(const CpuSet& cpus) const {
    const CpuSet kept = cpus & this->cpus();
    if (kept.empty())
        throw Error("none of the CPUs {} exists on a node whose CPUs are {}", cpus.text(),
                    this->cpus().text());
    hwloc_topology_t copy = nullptr;
    if (hwloc_topology_dup(&copy, get()) != 0) throw system_failure("cannot copy a topology");
    Topology restricted(copy);
    if (hwloc_topology_restrict(copy, kept.get(), HWLOC_RESTRICT_FLAG_ADAPT_IO) != 0)
        throw system_failure("cannot restrict a topology to CPUs {}", kept.text());
    return restricted;
}

CpuSet Topology::cpus() const {
    return CpuSet(hwloc_topology_get_topology_cpuset(get()));
}

unsigned Topology::count(hwloc_obj_type_t type) const {
    if (hwloc_get_type_depth(get(), type) != HWLOC_TYPE_DEPTH_MULTIPLE)
        return hwloc_get_nbobjs_by_type(get(), type);
    unsigned total = 0;
    for (int depth = 0; depth < hwloc_topology_get_depth(get()); ++depth)
        if (hwloc_get_depth_type(get(), depth) == type) total += hwloc_get_nbobjs_by_depth(get(), depth);
    return total;
}

std::uint64_t Topology::physical_memory() const {
    return hwloc_get_root_obj(get())->total_memory;
}

} // namespace muster
