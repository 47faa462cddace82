#include <muster/base/error.hpp>
#include <muster/base/unix_socket.hpp>
#include <muster/protocol/frame.hpp>

#include <arpa/inet.h>
#include <unistd.h>

#include <cstring>

namespace muster {
namespace {

using Sizes = std::array<std::uint32_t, 2>;

void check_limits(std::size_t message_size, std::size_t payload_size) {
    if (message_size > max_message_size)
        throw Error("a message of {} bytes exceeds the limit of {}", message_size, max_message_size);
    if (payload_size > max_payload_size)
        throw Error("{} bytes of data exceed the limit of {} for one exchange", payload_size,
                    max_payload_size);
}

} // namespace

bool fill(std::string& part, std::size_t size, std::string_view& input) {
    const std::string_view piece = input.substr(0, size - part.size());
    part += piece;
    input.remove_prefix(piece.size());
    return part.size() == size;
}

Payload make_payload(std::string bytes) {
    return bytes.empty() ? nullptr : std::make_shared<const std::string>(std::move(bytes));
}

std::string_view view(const Payload& payload) {
    return payload ? *payload : std::string_view();
}

std::string frame_head(std::string_view message, std::size_t payload_size) {
    check_limits(message.size(), payload_size);
    const Sizes sizes{htonl(message.size()), htonl(payload_size)};
    return std::string(reinterpret_cast<const char*>(sizes.data()), sizeof sizes).append(message);
}

std::size_t FrameReader::announced(std::size_t field) const {
    Sizes sizes{};
    std::memcpy(sizes.data(), sizes_.data(), sizeof sizes);
    return ntohl(sizes.at(field));
}

std::size_t FrameReader::wanted() const {
    if (sizes_.size() < sizeof(Sizes)) return sizeof(Sizes) - sizes_.size();
    return announced(0) + announced(1) - message_.size() - payload_.size();
}

std::optional<Frame> FrameReader::take(std::string_view& input) {
    if (!fill(sizes_, sizeof(Sizes), input)) return std::nullopt;
    check_limits(announced(0), announced(1));
    if (!fill(message_, announced(0), input) || !fill(payload_, announced(1), input)) return std::nullopt;
    sizes_.clear();
    return Frame{std::exchange(message_, {}), make_payload(std::exchange(payload_, {}))};
}

bool send_frame(int socket, std::string_view message) {
    const std::string frame = frame_head(message);
    for (std::string_view rest = frame; !rest.empty();) {
        const ssize_t count = TEMP_FAILURE_RETRY(send(socket, rest.data(), rest.size(), MSG_NOSIGNAL));
        if (count < 0) return false;
        rest.remove_prefix(count);
    }
    return true;
}

std::optional<std::string> receive_frame(int socket, std::optional<std::uint32_t> seconds) {
    FrameReader reader;
    std::array<char, 4096> chunk;
    while (wait_readable(socket, seconds)) {
        const ssize_t count =
            TEMP_FAILURE_RETRY(read(socket, chunk.data(), std::min(chunk.size(), reader.wanted())));
        if (count <= 0) return std::nullopt;
        std::string_view input(chunk.data(), count);
        if (auto frame = reader.take(input)) return std::move(frame->message);
    }
    throw Error("no answer came within {} s", seconds.value_or(0));
}

} // namespace muster
