#include <muster/base/format.hpp>
#include <muster/step/fabric_key.hpp>

namespace muster {

std::string credential(const FabricKey& key) {
    return formatted("{:016x}-{:016x}", key.high, key.low);
}

Environment key_variables(const FabricKey& key) {
    const std::string digits = formatted("{:016x}{:016x}", key.high, key.low);
    const std::string uuid = formatted("{}-{}-{}-{}-{}", digits.substr(0, 8), digits.substr(8, 4),
                                       digits.substr(12, 4), digits.substr(16, 4), digits.substr(20));
    return {
        {"OMPI_MCA_orte_precondition_transports", credential(key)},
        {"PMIX_MCA_opa_precondition_transports", credential(key)},
        {"FI_PSM2_UUID", uuid},
        {"FI_PSM3_UUID", uuid},
        {"FI_OPX_UUID", digits},
    };
}

} // namespace muster
