#pragma once

#include <pmix.h>

#include <optional>
#include <string>
#include <string_view>

namespace muster::shim::pmix {

/// Who a client says it is, in the first message of PMIx's protocol.
struct ClientHandshake {
    pmix_proc_t proc{};
    int major = 0;     ///< Of its library.
    std::string store; ///< Where it looks for data.
};

/// Nothing unless `message` is the handshake of a client, as opposed to a tool.
std::optional<ClientHandshake> parse_handshake(std::string_view message);

} // namespace muster::shim::pmix
