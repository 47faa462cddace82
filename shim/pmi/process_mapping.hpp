#pragma once

#include "pmi_message.hpp"

#include <muster/step/rank_map.hpp>

namespace muster::shim::pmi {

/// The value of PMI_process_mapping, such as "(vector,(0,4,8))". Nothing if a client would cut it short;
/// MPICH then compares its ranks' host names instead.
std::optional<std::string> process_mapping(const RankMap& map, Protocol protocol);

} // namespace muster::shim::pmi
