#include "bind/node_cpus.hpp"

namespace muster {

std::string mask_picture(const Topology& topology, const CpuSet& mask) {
    std::string picture;
    for (const CpuSet& package : objects_of(topology, Level::package, topology.cpus())) {
        picture += '[';
        for (const CpuSet& core : objects_of(topology, Level::core, package)) {
            if (picture.back() != '[') picture += '/';
            for (const unsigned thread : core.expand())
                picture += mask.contains(thread) ? 'B' : '.';
        }
        picture += ']';
    }
    return picture;
}

} // namespace muster
