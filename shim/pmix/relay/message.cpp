#include "message.hpp"

#include "client_handshake.hpp"

#include <muster/base/error.hpp>
#include <muster/protocol/frame.hpp>

#include <utility>

namespace muster::shim::pmix {

// Four numbers: the sender's, which nobody reads, the tag, the size, and padding.
std::string message_header(std::uint32_t tag, std::size_t size) {
    if (size > UINT32_MAX) throw Error("a reply of {} bytes exceeds the limit of PMIx's protocol", size);
    Writer out(Format::v3);
    for (const std::uint64_t field : {std::size_t{0}, std::size_t{tag}, size, std::size_t{0}})
        out.bare_number(PMIX_UINT32, field);
    return out.take();
}

std::optional<Message> MessageReader::take(std::string_view& input) {
    if (!fill(header_, header_size, input)) return std::nullopt;
    Reader in(header_, Format::v3);
    in.bare_number(PMIX_UINT32);
    const auto tag = static_cast<std::uint32_t>(in.bare_number(PMIX_UINT32));
    if (!fill(body_, in.bare_number(PMIX_UINT32), input)) return std::nullopt;
    header_.clear();
    return Message{tag, std::exchange(body_, {})};
}

} // namespace muster::shim::pmix
