#include <muster/base/text.hpp>
#include <muster/placement/device_choice.hpp>
#include <muster/step/task_variables.hpp>

#include <algorithm>
#include <array>

namespace muster {
namespace {

/// The user's other ways to choose units, or to use several at once.
constexpr std::array policy_variables = {"HFI_SELECTION_ALG", "HFI_SYSFS_PATH", "PSM2_MULTIRAIL",
                                         "PSM2_MULTIRAIL_MAP", "FI_OPX_MULTI_HFI_STRIPING"};

std::optional<unsigned> unit_of(const FabricDevice& device) {
    constexpr std::string_view prefix = "hfi1_";
    if (!device.name.starts_with(prefix)) return std::nullopt;
    return parse_number<unsigned>(device.name.substr(prefix.size()));
}

} // namespace

DeviceVariables device_variables(const std::vector<FabricDevice>& devices, const DeviceChoice& choice,
                                 const VariableReader& value_of) {
    DeviceVariables changes;
    bool user_chooses = std::any_of(policy_variables.begin(), policy_variables.end(), value_of);
    for (const char* name : unit_variables) {
        const auto value = value_of(name);
        if (value && value == value_of(own_unit_variable))
            changes.unset.emplace_back(name);
        else if (value)
            user_chooses = true;
    }
    if (!choice.device) return changes;

    const FabricDevice& device = devices[*choice.device];
    changes.set["MUSTER_FABRIC_DEVICE"] = device.name;
    const auto unit = unit_of(device);
    if (unit && choice.bound && devices.size() > 1 && !user_chooses) {
        changes.set[own_unit_variable] = std::to_string(*unit);
        for (const char* name : unit_variables)
            changes.set[name] = std::to_string(*unit);
    }
    return changes;
}

} // namespace muster
