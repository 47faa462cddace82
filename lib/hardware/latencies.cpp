#include <muster/hardware/latencies.hpp>

#include <algorithm>

namespace muster {

Latencies::Latencies(const Topology& topology) : topology_(topology.get()) {
    unsigned wanted = 1;
    hwloc_distances_get_by_type(topology_, HWLOC_OBJ_NUMANODE, &wanted, &table_,
                                HWLOC_DISTANCES_KIND_MEANS_LATENCY, 0);
}

Latencies::~Latencies() {
    if (known()) hwloc_distances_release(topology_, table_);
}

unsigned Latencies::between(hwloc_obj_t first, hwloc_obj_t second) const {
    constexpr hwloc_uint64_t unreachable = 255;
    if (!known()) return 0;
    const auto is_local = [&](unsigned index, hwloc_obj_t object) {
        return hwloc_bitmap_isset(object->nodeset, table_->objs[index]->os_index) != 0;
    };
    hwloc_uint64_t least = unreachable;
    for (unsigned from = 0; from < table_->nbobjs; ++from)
        for (unsigned to = 0; to < table_->nbobjs && is_local(from, first); ++to)
            if (is_local(to, second)) least = std::min(least, table_->values[from * table_->nbobjs + to]);
    return static_cast<unsigned>(least);
}

} // namespace muster
