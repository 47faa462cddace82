#include "client_handshake.hpp"

#include <muster/base/text.hpp>

#include <arpa/inet.h>

#include <cstdint>

namespace muster::shim::pmix {

std::optional<ClientHandshake> parse_handshake(std::string_view message) {
    bool complete = true;
    const auto bytes = [&](std::size_t size) {
        complete = complete && size <= message.size();
        const std::string_view taken = message.substr(0, size);
        message.remove_prefix(taken.size());
        return taken;
    };
    const auto text = [&] {
        const std::string_view taken = bytes(message.find('\0'));
        bytes(1);
        return taken;
    };
    const auto integer = [&] {
        std::uint32_t value = 0;
        bytes(sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
        return ntohl(value);
    };

    const std::string_view security = text();
    bytes(integer()); // The credential.
    const bool is_client = bytes(1) == std::string_view("\0", 1);
    ClientHandshake client;
    text().copy(client.proc.nspace, PMIX_MAX_NSLEN);
    client.proc.rank = integer();
    client.major = parse_number<int>(split(text(), '.').front()).value_or(0);
    text();   // Its wire format,
    bytes(1); // and the kind of its buffers.
    client.store = text();
    return complete && is_client && security == "native" ? std::optional(client) : std::nullopt;
}

} // namespace muster::shim::pmix
