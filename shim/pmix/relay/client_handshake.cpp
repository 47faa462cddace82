#include "client_handshake.hpp"

#include <muster/base/error.hpp>
#include <muster/base/text.hpp>

#include <unistd.h>

#include <cstring>

namespace muster::shim::pmix {
namespace {

constexpr std::size_t size_offset = 8;
constexpr std::uint64_t plain_client = 0;
constexpr std::uint64_t undescribed_items = 1;

std::string take_text(Reader& in) {
    std::string text(in.take(in.rest().find('\0')));
    in.take(1);
    return text;
}

} // namespace

std::size_t handshake_size(std::string_view bytes) {
    std::uint32_t size = 0;
    if (bytes.size() >= header_size) std::memcpy(&size, &bytes[size_offset], sizeof size);
    return header_size + size;
}

// Its integers are like those of format v3, in every series.
std::optional<ClientHandshake> parse_handshake(std::string_view bytes) try {
    Reader in(bytes, Format::v3);
    in.take(header_size);
    take_text(in);                        // The kind of credential,
    in.take(in.bare_number(PMIX_UINT32)); // and what it claims. The kernel knows better.
    if (in.bare_number(PMIX_BYTE) != plain_client) return ClientHandshake{.is_tool = true};
    ClientHandshake client{.nspace = take_text(in),
                           .rank = static_cast<pmix_rank_t>(in.bare_number(PMIX_PROC_RANK)),
                           .version = take_text(in)};
    if (client.version.starts_with("2.0.")) return client;
    client.format = take_text(in);
    client.describes_items = in.bare_number(PMIX_BYTE) != undescribed_items;
    client.store = take_text(in);
    return client;
} catch (const Error&) {
    return std::nullopt;
}

std::optional<Format> format_of(const ClientHandshake& client) {
    if (client.describes_items) return std::nullopt;
    if (client.format == "v3") return Format::v3;
    // These differ only in which types they have.
    for (const std::string_view name : {"v4", "v41", "v51", "v61"})
        if (client.format == name) return Format::v41;
    return std::nullopt;
}

std::array<int, 3> release_of(const ClientHandshake& client) {
    std::array<int, 3> release{};
    const std::vector<std::string_view> parts = split(client.version, '.');
    for (std::size_t index = 0; index < std::min(parts.size(), release.size()); ++index)
        std::from_chars(parts[index].data(), parts[index].data() + parts[index].size(), release.at(index));
    return release;
}

std::string handshake_for_library(const ClientHandshake& client) {
    const std::array<std::uint32_t, 2> credential{geteuid(), getegid()};
    Writer out(Format::v3);
    out.put_c_string("native").bare_number(PMIX_UINT32, sizeof credential).put(bytes_of(credential));
    out.bare_number(PMIX_BYTE, plain_client)
        .put_c_string(client.nspace)
        .bare_number(PMIX_PROC_RANK, client.rank);
    out.put_c_string(client.version)
        .put_c_string("v41")
        .bare_number(PMIX_BYTE, undescribed_items)
        .put_c_string("hash");
    const std::array<std::uint32_t, 4> header{0, 0, static_cast<std::uint32_t>(out.bytes().size()), 0};
    return std::string(bytes_of(header)).append(out.bytes());
}

} // namespace muster::shim::pmix
