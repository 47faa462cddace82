#include <muster/base/format.hpp>
#include <muster/hardware/objects.hpp>

#include <algorithm>
#include <array>

namespace muster {
namespace {

std::vector<std::string> names_of_set(std::initializer_list<std::pair<const char*, unsigned char>> flags) {
    std::vector<std::string> names;
    for (const auto& [name, set] : flags)
        if (set != 0) names.emplace_back(name);
    return names;
}

} // namespace

std::string type_name(hwloc_obj_t object) {
    std::array<char, 64> name{};
    hwloc_obj_type_snprintf(name.data(), name.size(), object, 0);
    return name.data();
}

std::string object_name(hwloc_obj_t object) {
    return object->parent == nullptr ? type_name(object)
                                     : formatted("{} L#{}", type_name(object), object->logical_index);
}

std::string pci_address(hwloc_obj_t device) {
    const auto& pci = device->attr->pcidev;
    return formatted("{:04x}:{:02x}:{:02x}.{:x}", pci.domain, pci.bus, pci.dev, pci.func);
}

std::string pci_identity(hwloc_obj_t device) {
    const auto& pci = device->attr->pcidev;
    return formatted("{:04x}:{:04x} class {:04x}", pci.vendor_id, pci.device_id, pci.class_id);
}

CpuSet cpus_near(const Topology& topology, hwloc_obj_t device) {
    return CpuSet(hwloc_get_non_io_ancestor_obj(topology.get(), device)->cpuset);
}

std::vector<hwloc_obj_t> objects_of(const Topology& topology, hwloc_obj_type_t type) {
    std::vector<hwloc_obj_t> objects;
    for (hwloc_obj_t object = hwloc_get_obj_by_type(topology.get(), type, 0); object != nullptr;
         object = object->next_cousin)
        objects.push_back(object);
    return objects;
}

std::vector<hwloc_obj_t> gpus_of(const Topology& topology) {
    constexpr unsigned nvidia = 0x10de;
    constexpr unsigned amd = 0x1002;
    constexpr unsigned intel = 0x8086;
    constexpr unsigned vga = 0x0300;
    constexpr unsigned accelerator = 0x1200;
    std::vector<hwloc_obj_t> gpus = objects_of(topology, HWLOC_OBJ_PCI_DEVICE);
    std::erase_if(gpus, [](hwloc_obj_t device) {
        const auto& pci = device->attr->pcidev;
        const bool computes = pci.class_id >> 8 == vga >> 8 || pci.class_id == accelerator;
        // Intel's VGA devices are the graphics of its processors.
        return !computes || (pci.vendor_id != nvidia && pci.vendor_id != amd &&
                             (pci.vendor_id != intel || pci.class_id == vga));
    });
    std::sort(gpus.begin(), gpus.end(),
              [](hwloc_obj_t a, hwloc_obj_t b) { return pci_address(a) < pci_address(b); });
    return gpus;
}

#define FLAG(name) std::pair(#name, support.name)

std::vector<std::string> cpu_binding_support(const Topology& topology) {
    const auto& support = *hwloc_topology_get_support(topology.get())->cpubind;
    return names_of_set({FLAG(set_thisproc_cpubind), FLAG(get_thisproc_cpubind), FLAG(set_proc_cpubind),
                         FLAG(get_proc_cpubind), FLAG(set_thisthread_cpubind), FLAG(get_thisthread_cpubind),
                         FLAG(set_thread_cpubind), FLAG(get_thread_cpubind)});
}

std::vector<std::string> memory_binding_support(const Topology& topology) {
    const auto& support = *hwloc_topology_get_support(topology.get())->membind;
    return names_of_set({FLAG(set_thisproc_membind), FLAG(get_thisproc_membind), FLAG(set_proc_membind),
                         FLAG(get_proc_membind), FLAG(set_thisthread_membind), FLAG(get_thisthread_membind),
                         FLAG(set_area_membind), FLAG(get_area_membind), FLAG(alloc_membind),
                         FLAG(firsttouch_membind), FLAG(bind_membind), FLAG(interleave_membind),
                         FLAG(nexttouch_membind), FLAG(migrate_membind)});
}

} // namespace muster
