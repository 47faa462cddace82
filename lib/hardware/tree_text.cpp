#include <muster/base/format.hpp>
#include <muster/base/text.hpp>
#include <muster/hardware/objects.hpp>

#include <array>

namespace muster {
namespace {

/// The object's name, then what hwloc knows of its kind.
std::string heading(hwloc_obj_t object) {
    if (object->type == HWLOC_OBJ_PCI_DEVICE)
        return formatted("PCI {} {}", pci_address(object), pci_identity(object));
    if (object->type == HWLOC_OBJ_OS_DEVICE)
        return formatted("{} {}", type_name(object), object->name != nullptr ? object->name : "");
    std::string text = object_name(object);
    if (object->type == HWLOC_OBJ_PU || object->type == HWLOC_OBJ_NUMANODE)
        text += formatted(" P#{}", object->os_index);
    if (hwloc_obj_type_is_cache(object->type) != 0) text += " " + size_text(object->attr->cache.size);
    if (object->parent == nullptr || object->type == HWLOC_OBJ_NUMANODE)
        text += " " + size_text(object->total_memory);
    return text;
}

std::vector<hwloc_obj_t> children_of(hwloc_obj_t object) {
    std::vector<hwloc_obj_t> children;
    for (hwloc_obj_t first : {object->memory_first_child, object->first_child, object->io_first_child})
        for (hwloc_obj_t child = first; child != nullptr; child = child->next_sibling)
            children.push_back(child);
    return children;
}

void add_object(std::string& text, hwloc_obj_t object, const std::string& indent) {
    // A core shares a line with its private caches, as in lstopo.
    text += indent + heading(object);
    std::vector<hwloc_obj_t> children = children_of(object);
    while (children.size() == 1 && object->arity == 1 && object->infos_count == 0) {
        object = children.front();
        children = children_of(object);
        text += " + " + heading(object);
    }
    if (object->cpuset != nullptr) text += "  cpus=" + CpuSet(object->cpuset).text();
    text += '\n';
    for (unsigned i = 0; i < object->infos_count; ++i)
        text += formatted("{}  | {}: {}\n", indent, object->infos[i].name, object->infos[i].value);
    for (hwloc_obj_t child : children)
        add_object(text, child, indent + "  ");
}

std::string support_text(const std::vector<std::string>& ways) {
    return ways.empty() ? "none recorded" : join(ways, " ");
}

} // namespace

std::string size_text(std::uint64_t bytes) {
    constexpr std::array units = {"B", "KiB", "MiB", "GiB", "TiB"};
    std::size_t unit = 0;
    while (unit + 1 < units.size() && bytes >> (10 * (unit + 1)) != 0)
        ++unit;
    return formatted("{:.4g} {}", static_cast<double>(bytes) / static_cast<double>(1ULL << (10 * unit)),
                     units[unit]);
}

std::string tree_text(const Topology& topology) {
    std::string text;
    add_object(text, hwloc_get_root_obj(topology.get()), "");
    return text + formatted("CPU binding support: {}\nMemory binding support: {}\n",
                            support_text(cpu_binding_support(topology)),
                            support_text(memory_binding_support(topology)));
}

} // namespace muster
