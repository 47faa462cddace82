#include "loading.hpp"

#include <muster/base/error.hpp>

#include <unistd.h>

#include <array>
#include <functional>

namespace muster {
namespace {

/// Loads from the source that `choose` sets, which returns hwloc's status. Empty if hwloc refuses.
std::optional<Topology> load(const std::function<int(hwloc_topology_t)>& choose,
                             const LoadOptions& options = {}) {
    const HwlocEnvironment environment(options.plugins);
    hwloc_topology_t handle = nullptr;
    if (hwloc_topology_init(&handle) != 0) throw std::bad_alloc();
    Topology topology(handle);
    hwloc_topology_set_flags(handle, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED |
                                         HWLOC_TOPOLOGY_FLAG_IMPORT_SUPPORT |
                                         (options.this_machine ? HWLOC_TOPOLOGY_FLAG_IS_THISSYSTEM : 0));
    hwloc_topology_set_io_types_filter(handle, HWLOC_TYPE_FILTER_KEEP_IMPORTANT);
    if (choose(handle) != 0 || hwloc_topology_load(handle) != 0) return std::nullopt;
    // HWLOC_ALLOW_FLAG_ALL would allow offline CPUs too, which hwloc 2.9 then takes for corruption.
    hwloc_topology_allow(handle, hwloc_topology_get_topology_cpuset(handle),
                         hwloc_topology_get_topology_nodeset(handle), HWLOC_ALLOW_FLAG_CUSTOM);
    return topology;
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

std::optional<Topology> load_xml(const std::string& xml, const LoadOptions& options) {
    const auto choose = [&](hwloc_topology_t topology) {
        return hwloc_topology_set_xmlbuffer(topology, xml.c_str(), static_cast<int>(xml.size() + 1));
    };
    return load(choose, options);
}

Topology Topology::discover() {
    const auto found = load([](hwloc_topology_t topology) {
        // The x86 component runs on each CPU in turn, so it learns less inside a cgroup than outside.
        hwloc_topology_set_components(topology, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
        return 0;
    });
    if (!found) throw Error("hwloc cannot discover this node's hardware; is /sys mounted?");
    return *found;
}

Topology Topology::synthetic(const std::string& description) {
    const auto made = load([&](hwloc_topology_t topology) {
        return hwloc_topology_set_synthetic(topology, description.c_str());
    });
    if (!made)
        throw Error("\"{}\" is not a synthetic topology, such as \"package:2 core:8 pu:2\"", description);
    return *made;
}

Topology Topology::unpack(const std::string& packed) {
    const auto unpacked = load_xml(packed);
    if (!unpacked) throw Error("a packed topology of {} bytes is damaged", packed.size());
    return *unpacked;
}

} // namespace muster
