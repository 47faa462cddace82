#pragma once

#include <muster/hardware/topology.hpp>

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

struct LoadOptions {
    HwlocEnvironment::Plugins plugins = HwlocEnvironment::Plugins::none;
    bool this_machine = false; ///< The XML is known to describe the machine that loads it.
};

/// Empty if hwloc refuses `xml`. It may crash instead, unless it wrote it.
std::optional<Topology> load_xml(const std::string& xml, const LoadOptions& options = {});

} // namespace muster
