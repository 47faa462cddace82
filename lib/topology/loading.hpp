#pragma once

#include <muster/topology.hpp>

#include <functional>

namespace muster {

/// While it lives, hwloc sees none of the process's variables. They could replace the machine with another
/// (HWLOC_XMLFILE), and they are hwloc's only switch for its plugins, which take milliseconds to load and
/// can hang on an X display or a GPU driver.
class HwlocEnvironment {
public:
    enum class Plugins { none, xml_parser };

    explicit HwlocEnvironment(Plugins plugins = Plugins::none);
    HwlocEnvironment(const HwlocEnvironment&) = delete;
    HwlocEnvironment& operator=(const HwlocEnvironment&) = delete;
    ~HwlocEnvironment();

private:
    char** hidden_;
};

/// Loads from the source that `choose` sets, which returns hwloc's status. Empty if hwloc refuses.
std::optional<Topology> load_topology(const std::function<int(hwloc_topology_t)>& choose,
                                      HwlocEnvironment::Plugins plugins = HwlocEnvironment::Plugins::none);

/// The same from XML, on which hwloc may crash unless it wrote it.
std::optional<Topology> load_xml(const std::string& xml, HwlocEnvironment::Plugins plugins);

} // namespace muster
