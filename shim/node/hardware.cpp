#include "hardware.hpp"

namespace muster::shim {

Hardware load_hardware(const Situation& situation) {
    std::string path = situation.site.topology;
    if (const std::size_t place = path.find("%n"); place != std::string::npos)
        path.replace(place, 2, situation.host);
    return {path.empty() ? Topology::discover() : Topology::from_file(path)};
}

} // namespace muster::shim
