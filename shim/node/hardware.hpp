#pragma once

#include "situation.hpp"

#include <muster/topology.hpp>

namespace muster::shim {

struct Hardware {
    Topology topology;
};

Hardware load_hardware(const Situation& situation);

} // namespace muster::shim
