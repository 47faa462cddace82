#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>

// A frame is two sizes, an encoded message, and a payload that is passed on without being parsed or copied.
namespace muster {

constexpr std::size_t max_message_size = std::size_t{256} << 20;
constexpr std::size_t max_payload_size = std::size_t{2047} << 20;

/// Bytes that several sends and answers share. Null stands for none.
using Payload = std::shared_ptr<const std::string>;
Payload make_payload(std::string bytes);
std::string_view view(const Payload& payload);

struct Frame {
    std::string message;
    Payload payload;
};

/// All of a frame but its payload. Throws Error past the limits.
std::string frame_head(std::string_view message, std::size_t payload_size = 0);

/// Moves bytes from `input` until `part` has `size` of them, and says whether it has.
bool fill(std::string& part, std::size_t size, std::string_view& input);

/// Cuts a stream into frames. Its memory follows the bytes that have come, not the sizes that they announce.
class FrameReader {
public:
    /// Consumes from `input`, up to the end of one frame at most. Throws Error past the limits.
    std::optional<Frame> take(std::string_view& input);
    /// How many bytes can be read without reaching into the next frame; at least 1.
    [[nodiscard]] std::size_t wanted() const;

private:
    [[nodiscard]] std::size_t announced(std::size_t field) const;

    std::string sizes_;
    std::string message_;
    std::string payload_;
};

// For programs without an event loop.

/// Says whether the peer was still there. It never raises SIGPIPE.
bool send_frame(int socket, std::string_view message);
/// Nothing if the peer has closed. Throws Error after `seconds` of silence, not counting suspended time.
std::optional<std::string> receive_frame(int socket, std::optional<std::uint32_t> seconds);

} // namespace muster
