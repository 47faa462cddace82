#include "loading.hpp"

#include <muster/error.hpp>

#include <unistd.h>

#include <array>

namespace muster {
namespace {

/// Leaves out the x86 component, which visits every CPU and so learns less inside a cgroup than outside.
int choose_kernel(hwloc_topology_t topology) {
    hwloc_topology_set_components(topology, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
    return 0;
}

Topology discover_with(hwloc_type_filter_e devices) {
    const auto found = load_topology([&](hwloc_topology_t topology) {
        hwloc_topology_set_io_types_filter(topology, devices);
        return choose_kernel(topology);
    });
    if (!found) throw Error("hwloc cannot discover this node's hardware; is /sys mounted?");
    return *found;
}

std::vector<CpuSet> cpus_of_each(const Topology& topology, hwloc_obj_type_t type) {
    std::vector<CpuSet> sets;
    for (hwloc_obj_t object = nullptr; (object = hwloc_get_next_obj_by_type(topology.get(), type, object));)
        sets.emplace_back(object->cpuset);
    return sets;
}

} // namespace

HwlocEnvironment::HwlocEnvironment(Plugins plugins) : hidden_(environ) {
    static std::array<const char*, 3> bare = {"HWLOC_HIDE_ERRORS=2", "HWLOC_PLUGINS_PATH=", nullptr};
    static std::array<const char*, 3> with_parser = {
        "HWLOC_HIDE_ERRORS=2",
        "HWLOC_PLUGINS_BLACKLIST=hwloc_cuda,hwloc_gl,hwloc_levelzero,hwloc_nvml,hwloc_opencl,hwloc_pci,hwloc_rsmi",
        nullptr};
    environ = const_cast<char**>(plugins == Plugins::none ? bare.data() : with_parser.data());
}

HwlocEnvironment::~HwlocEnvironment() {
    environ = hidden_;
}

std::optional<Topology> load_topology(const std::function<int(hwloc_topology_t)>& choose,
                                      HwlocEnvironment::Plugins plugins) {
    const HwlocEnvironment environment(plugins);
    hwloc_topology_t handle = nullptr;
    if (hwloc_topology_init(&handle) != 0) throw std::bad_alloc();
    Topology topology(handle);
    hwloc_topology_set_flags(handle,
                             HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED | HWLOC_TOPOLOGY_FLAG_IMPORT_SUPPORT);
    hwloc_topology_set_io_types_filter(handle, HWLOC_TYPE_FILTER_KEEP_IMPORTANT);
    if (choose(handle) != 0 || hwloc_topology_load(handle) != 0) return std::nullopt;
    // HWLOC_ALLOW_FLAG_ALL would allow offline CPUs too, which hwloc 2.9 then takes for corruption.
    hwloc_topology_allow(handle, hwloc_topology_get_topology_cpuset(handle),
                         hwloc_topology_get_topology_nodeset(handle), HWLOC_ALLOW_FLAG_CUSTOM);
    return topology;
}

std::optional<Topology> load_xml(const std::string& xml, HwlocEnvironment::Plugins plugins) {
    return load_topology(
        [&](hwloc_topology_t topology) {
            return hwloc_topology_set_xmlbuffer(topology, xml.c_str(), static_cast<int>(xml.size() + 1));
        },
        plugins);
}

Topology Topology::discover() {
    return discover_with(HWLOC_TYPE_FILTER_KEEP_IMPORTANT);
}

Topology Topology::synthetic(const std::string& description) {
    const auto made = load_topology([&](hwloc_topology_t topology) {
        return hwloc_topology_set_synthetic(topology, description.c_str());
    });
    if (!made)
        throw Error("\"{}\" is not a synthetic topology, such as \"package:2 core:8 pu:2\"", description);
    return *made;
}

Topology Topology::unpack(const std::string& packed) {
    const auto unpacked = load_xml(packed, HwlocEnvironment::Plugins::none);
    if (!unpacked) throw Error("a packed topology of {} bytes is damaged", packed.size());
    return *unpacked;
}

bool Topology::is_this_machine() const {
    if (hwloc_topology_is_thissystem(get()) != 0) return true;
    if (cpus().size() != sysconf(_SC_NPROCESSORS_ONLN)) return false;
    const Topology real = discover_with(HWLOC_TYPE_FILTER_KEEP_NONE);
    for (const hwloc_obj_type_t type : {HWLOC_OBJ_PU, HWLOC_OBJ_CORE, HWLOC_OBJ_PACKAGE, HWLOC_OBJ_NUMANODE})
        if (cpus_of_each(*this, type) != cpus_of_each(real, type)) return false;
    return true;
}

} // namespace muster
