#pragma once

#include "wire.hpp"

// The library keeps one format for a whole namespace, that of whichever client connected last. So that a
// client of series 3 can run beside later ones, the library gets its requests in format v41, and it gets v3
// back. These throw Error if the message is malformed.
namespace muster::shim::pmix {

/// Nothing for a request that the library would only refuse.
std::optional<std::string> request_from_v3(std::string_view request);
std::string reply_to_v3(Command request, std::string_view reply);
std::string event_to_v3(std::string_view event);

} // namespace muster::shim::pmix
