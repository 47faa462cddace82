#pragma once

#include <muster/request/host_spec.hpp>

namespace muster {

/// One of a, a:N, a*N, a:*, n[1-4], +nK, +e and +e:N, perhaps after ^ and user@. Errors quote the entry.
HostEntry parse_host_entry(std::string_view text, std::uint32_t line);

/// 0 leaves a node out, as it does for mpirun.
std::uint32_t parse_slots(std::string_view text);

} // namespace muster
