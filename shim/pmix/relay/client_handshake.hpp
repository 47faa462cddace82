#pragma once

#include "wire.hpp"

#include <array>

namespace muster::shim::pmix {

/// What a caller says of itself, in the first message of PMIx's protocol.
struct ClientHandshake {
    bool is_tool = false; ///< Then the rest is empty.
    std::string nspace;
    pmix_rank_t rank = 0;
    std::string version; ///< Of its library.
    std::string format;
    bool describes_items = false; ///< Only debug builds of OpenPMIx ask for that.
    std::string store;            ///< Where it looks for values.
};

/// Its header has the size in this machine's byte order, unlike all later ones.
constexpr std::size_t header_size = 16;
/// How long the handshake is that begins with `bytes`, as far as they tell.
std::size_t handshake_size(std::string_view bytes);
/// Nothing unless `bytes` are a whole handshake, header and all.
std::optional<ClientHandshake> parse_handshake(std::string_view bytes);

/// Nothing if the shim cannot read this client's messages.
std::optional<Format> format_of(const ClientHandshake& client);
/// The major, minor and release number of its library.
std::array<int, 3> release_of(const ClientHandshake& client);

/// The handshake with which the shim calls the library for a client. It has the shim's own user and group,
/// whatever a user namespace has made of the client's, and the one format and store that the library gets to
/// see.
std::string handshake_for_library(const ClientHandshake& client);
/// A server's answer: a status, which is 0 to accept, and a number for the client, which has no further use.
constexpr std::string_view handshake_accepted{"\0\0\0\0\0\0\0\0", 8};

} // namespace muster::shim::pmix
