#pragma once

#include <pmix_common.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// How OpenPMIx packs the items of a message. The library's own functions cannot serve here: they refuse some
// items, cannot be told a client's format, and trust the sizes that they read. docs/openpmix.md lists the
// facts.
namespace muster::shim::pmix {

/// Series 3 writes integers at their full width. All later formats write them in groups of 7 bits.
enum class Format { v3, v41 };

using Type = pmix_data_type_t;

struct Proc {
    std::string_view nspace;
    pmix_rank_t rank = 0;
};

/// The first item of a request.
enum class Command : std::uint8_t {
    job_keys = 0,
    abort = 1,
    commit = 2,
    fence = 3,
    get = 4,
    finalize = 5,
    publish = 6,
    lookup = 7,
    unpublish = 8,
    spawn = 9,
    connect = 10,
    disconnect = 11,
    notify = 12,
    register_events = 13,
    deregister_events = 14,
    query = 15,
    log = 16,
    job_control = 18,
    group_construct = 24,
    group_destruct = 28,
    refresh = 33,
    resolve_peers = 37,
    resolve_nodes = 38,
};

/// A message is a row of arrays, each with its length first. "Bare" is one element without that length. Every
/// call throws Error if the bytes hold something else. What it returns points into them.
class Reader {
public:
    explicit Reader(std::string_view bytes, Format format = Format::v41) : rest_(bytes), format_(format) {}

    /// A negative number comes in two's complement.
    std::uint64_t bare_number(Type type);
    std::string_view bare_text();
    std::string_view bare_bytes();
    Proc bare_proc();
    /// Passes over `count` elements, and returns their bytes.
    std::string_view skip(Type type, std::uint64_t count = 1);

    /// Reads the length of an array, which must be `count`.
    Reader& array_of(std::uint64_t count);
    std::uint64_t number(Type type) { return array_of(1).bare_number(type); }
    std::string_view text() { return array_of(1).bare_text(); }
    /// A list is a size, and then an array unless that is 0. Returns the size.
    std::uint64_t begin_list();

    [[nodiscard]] std::string_view rest() const { return rest_; }
    [[nodiscard]] Format format() const { return format_; }

    // For walking the layouts of types.
    std::string_view take(std::uint64_t size);
    void take_width(Type type);
    std::uint64_t take_integer(Type type);

private:
    std::string_view rest_;
    Format format_;
};

/// The reverse of Reader.
class Writer {
public:
    explicit Writer(Format format = Format::v41) : format_(format) {}

    Writer& bare_number(Type type, std::uint64_t value);
    Writer& bare_text(std::string_view text);
    Writer& bare_bytes(std::string_view bytes);
    Writer& bare_proc(const Proc& proc);
    /// Moves `count` elements over from `in`, whatever its format. A value of a type that series 3 lacks
    /// becomes one without a type there.
    Writer& copy(Reader& in, Type type, std::uint64_t count = 1);

    Writer& array_of(std::uint64_t count) { return bare_number(PMIX_INT32, count); }
    Writer& number(Type type, std::uint64_t value) { return array_of(1).bare_number(type, value); }
    Writer& status(pmix_status_t status) { return number(PMIX_STATUS, static_cast<std::uint64_t>(status)); }
    Writer& text(std::string_view text) { return array_of(1).bare_text(text); }
    Writer& begin_list(std::uint64_t size);

    [[nodiscard]] std::string take() { return std::move(bytes_); }
    [[nodiscard]] std::string_view bytes() const { return bytes_; }
    [[nodiscard]] Format format() const { return format_; }

    Writer& put(std::string_view bytes);
    /// With its terminating NUL.
    Writer& put_c_string(std::string_view text);
    void put_width(Type type);
    void put_integer(Type type, std::uint64_t value);

private:
    std::string bytes_;
    Format format_;
};

/// In this machine's own layout.
template <class T>
std::string_view bytes_of(const T& value) {
    return {reinterpret_cast<const char*>(&value), sizeof value};
}

/// Whether the type is packed as one integer.
bool is_integer(Type type);

} // namespace muster::shim::pmix
