#include <muster/base/format.hpp>
#include <muster/base/text.hpp>
#include <muster/hardware/objects.hpp>

#include <algorithm>
#include <array>
#include <map>
#include <set>

namespace muster {
namespace {

/// What nodes of one model have in common, as subjects with values. Comparison and signature both rest on it.
/// A fact about an object follows the count that shows it to exist, so lists stay in step up to the
/// first difference.
using Facts = std::vector<std::pair<std::string, std::string>>;

struct Level {
    hwloc_obj_type_t type;
    const char* letters; ///< In the signature.
    const char* plural;
};

constexpr std::array<Level, 7> levels = {{
    {HWLOC_OBJ_NUMANODE, "N", "NUMA nodes"},
    {HWLOC_OBJ_PACKAGE, "S", "packages"},
    {HWLOC_OBJ_L3CACHE, "L3", "L3 caches"},
    {HWLOC_OBJ_L2CACHE, "L2", "L2 caches"},
    {HWLOC_OBJ_L1CACHE, "L1", "L1 caches"},
    {HWLOC_OBJ_CORE, "C", "cores"},
    {HWLOC_OBJ_PU, "H", "hardware threads"},
}};

void add_counts(Facts& facts, const Topology& topology) {
    // Fewer cores bring fewer caches, and the cores are the news.
    std::vector<Level> by_interest(levels.begin(), levels.end());
    std::stable_partition(by_interest.begin(), by_interest.end(),
                          [](const Level& level) { return hwloc_obj_type_is_cache(level.type) == 0; });
    for (const Level& level : by_interest)
        facts.emplace_back(formatted("the number of {}", level.plural),
                           std::to_string(topology.count(level.type)));
}

void add_tree(Facts& facts, const Topology& topology) {
    std::vector<std::string> shape;
    std::vector<hwloc_obj_t> objects = objects_of(topology, HWLOC_OBJ_NUMANODE);
    for (int depth = 0; depth < hwloc_topology_get_depth(topology.get()); ++depth) {
        hwloc_obj_t first = hwloc_get_obj_by_depth(topology.get(), depth, 0);
        shape.push_back(
            formatted("{}:{}", type_name(first), hwloc_get_nbobjs_by_depth(topology.get(), depth)));
        for (hwloc_obj_t object = first; object != nullptr; object = object->next_cousin)
            objects.push_back(object);
    }
    facts.emplace_back("the levels of the tree", join(shape, " "));
    for (hwloc_obj_t object : objects) {
        facts.emplace_back("the CPUs of " + object_name(object), CpuSet(object->cpuset).text());
        if (hwloc_obj_type_is_cache(object->type) != 0)
            facts.emplace_back("the size of " + object_name(object), size_text(object->attr->cache.size));
    }
}

/// Where each kind of device is attached. Of the kernel's names only the fabric's count: users choose by
/// them, while disks are named in the order that they answer, and network interfaces after their addresses.
using Places = std::map<std::string, std::multiset<std::string>>;

std::string places_text(const std::multiset<std::string>& places) {
    if (places.empty()) return "absent";
    std::vector<std::string> parts;
    for (auto place = places.begin(); place != places.end(); place = places.upper_bound(*place))
        parts.push_back(formatted("{} near CPUs {}", places.count(*place), *place));
    return join(parts, " and ");
}

std::array<Places, 2> device_places(const Topology& topology) {
    Places fabric;
    Places pci;
    for (hwloc_obj_t device : objects_of(topology, HWLOC_OBJ_OS_DEVICE))
        if (device->attr->osdev.type == HWLOC_OBJ_OSDEV_OPENFABRICS && device->name != nullptr)
            fabric[formatted("fabric device {}", device->name)].insert(cpus_near(topology, device).text());
    for (hwloc_obj_t device : objects_of(topology, HWLOC_OBJ_PCI_DEVICE))
        pci["PCI device " + pci_identity(device)].insert(cpus_near(topology, device).text());
    return {fabric, pci};
}

/// The facts of `topology`, with a place for each device that only `other` has.
Facts facts_of(const Topology& topology, const Topology& other) {
    Facts facts;
    add_counts(facts, topology);
    add_tree(facts, topology);

    std::array<Places, 2> places = device_places(topology);
    const std::array<Places, 2> other_places = device_places(other);
    for (std::size_t kind = 0; kind < places.size(); ++kind) {
        for (const auto& device : other_places[kind])
            places[kind].try_emplace(device.first);
        for (const auto& [name, where] : places[kind])
            facts.emplace_back(name, places_text(where));
    }

    for (const auto support : {cpu_binding_support, memory_binding_support}) {
        std::map<std::string, const char*> ways;
        for (const std::string& way : support(other))
            ways[way] = "no";
        for (const std::string& way : support(topology))
            ways[way] = "yes";
        for (const auto& [way, answer] : ways)
            facts.emplace_back("binding support for " + way, answer);
    }
    return facts;
}

/// FNV-1a, because a signature must not change with the machine or the C++ library.
std::uint64_t digest(const Facts& facts) {
    std::uint64_t hash = 0xcbf29ce484222325;
    for (const auto& [subject, value] : facts)
        for (const unsigned char byte : formatted("{}={}\n", subject, value))
            hash = (hash ^ byte) * 0x100000001b3;
    return hash;
}

} // namespace

std::string Topology::signature() const {
    std::string counts;
    for (const Level& level : levels)
        counts += formatted("{}{}:", count(level.type), level.letters);
    return formatted("{}{:016x}", counts, digest(facts_of(*this, *this)));
}

// One missing module out of 24 is 4%.
bool similar_memory(std::uint64_t first, std::uint64_t second) {
    const auto [less, more] = std::minmax(first, second);
    return more - less <= more / 100 * 3;
}

std::optional<Difference> first_difference(const Topology& first, const Topology& second) {
    const Facts ours = facts_of(first, second);
    const Facts theirs = facts_of(second, first);
    const auto [our, their] = std::mismatch(ours.begin(), ours.end(), theirs.begin(), theirs.end());
    if (our != ours.end()) return Difference{our->first, our->second, their->second};

    const std::vector<hwloc_obj_t> their_nodes = objects_of(second, HWLOC_OBJ_NUMANODE);
    for (hwloc_obj_t node : objects_of(first, HWLOC_OBJ_NUMANODE)) {
        const std::uint64_t size = node->attr->numanode.local_memory;
        const std::uint64_t other_size = their_nodes[node->logical_index]->attr->numanode.local_memory;
        if (!similar_memory(size, other_size))
            return Difference{"the memory of " + object_name(node), size_text(size), size_text(other_size)};
    }
    return std::nullopt;
}

} // namespace muster
