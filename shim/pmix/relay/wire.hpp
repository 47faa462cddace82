#pragma once

#include <cstddef>
#include <cstdint>

// The little that Muster knows of PMIx's protocol between client and server. OpenPMIx keeps it compatible
// across all of its series, so that a container can bring any of them.
namespace muster::shim::pmix {

/// Precedes each message. The fields are in network byte order.
struct alignas(std::size_t) Header {
    std::uint32_t sender;
    std::uint32_t tag; ///< A reply has its request's.
    std::uint32_t size;
};

/// The first item of a request.
enum class Command : std::uint8_t {
    commit = 2,
    fence = 3,
    get = 4,
    finalize = 5,
    connect = 10,
    disconnect = 11,
    deregister_events = 14,
    job_control = 18,
    group_construct = 24,
    group_destruct = 28,
    none = 255, ///< The library answers NOT_SUPPORTED.
};

} // namespace muster::shim::pmix
