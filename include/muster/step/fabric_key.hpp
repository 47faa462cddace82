#pragma once

#include <muster/base/environment.hpp>
#include <muster/base/fields.hpp>

#include <cstdint>

namespace muster {

/// The 128 bits by which Omni-Path keeps one job's traffic from another's.
struct FabricKey {
    std::uint64_t high = 0;
    std::uint64_t low = 0;
    bool operator==(const FabricKey&) const = default;
    MUSTER_FIELDS(high, low)
};

/// A random key in which no 32-bit word is zero. Only this function needs libsodium.
FabricKey draw_fabric_key();

/// 16 hex digits, a dash and 16 more: Open MPI's form, and the value of PMIX_CREDENTIAL.
std::string credential(const FabricKey& key);
/// The key in each variable that Open MPI or a libfabric provider reads, in that reader's form.
Environment key_variables(const FabricKey& key);

} // namespace muster
