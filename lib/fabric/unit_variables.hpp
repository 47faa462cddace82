#pragma once

#include <array>

namespace muster {

/// libpsm2 (also under libfabric's psm2) and opx both take N from /sys/class/infiniband/hfi1_N. PSM3_NIC is
/// not here: it names a verbs device or a network interface, as psm3 decides when it starts.
inline constexpr std::array unit_variables = {"HFI_UNIT", "FI_OPX_HFI_SELECT"};

/// Holds what Muster put in those, so that a step started by a task does not take it for the user's choice.
inline constexpr const char* own_unit_variable = "MUSTER_FABRIC_UNIT";

} // namespace muster
