#pragma once

#include <cstdint>
#include <optional>
#include <string>

// What follows the handshake, in both directions and in every series: a header, and then that many bytes.
namespace muster::shim::pmix {

struct Message {
    std::uint32_t tag = 0; ///< A reply has its request's.
    std::string body;
};

/// The server's own messages that bring an event.
constexpr std::uint32_t event_tag = 0;

std::string message_header(std::uint32_t tag, std::size_t size);

/// Cuts a stream into messages. Its memory follows the bytes that have come, not the sizes that they
/// announce.
class MessageReader {
public:
    /// Consumes from `input`, up to the end of one message at most.
    std::optional<Message> take(std::string_view& input);

private:
    std::string header_;
    std::string body_;
};

} // namespace muster::shim::pmix
