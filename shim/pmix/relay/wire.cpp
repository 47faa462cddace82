#include "wire.hpp"

#include <muster/base/error.hpp>

namespace muster::shim::pmix {
namespace {

struct Integer {
    unsigned bytes = 0;
    bool is_signed = false;
};

constexpr Integer integer_of(Type type) {
    switch (type) {
    case PMIX_BOOL:
    case PMIX_BYTE:
    case PMIX_INT8:
    case PMIX_UINT8:
    case PMIX_PERSIST:
    case PMIX_POINTER:
    case PMIX_SCOPE:
    case PMIX_DATA_RANGE:
    case PMIX_COMMAND:
    case PMIX_PROC_STATE:
    case PMIX_ALLOC_DIRECTIVE:
    case PMIX_JOB_STATE:
    case PMIX_LINK_STATE:
        return {1, false};
    case PMIX_INT16:
        return {2, true};
    case PMIX_UINT16:
    case PMIX_DATA_TYPE:
    case PMIX_IOF_CHANNEL:
    case PMIX_LOCTYPE:
        return {2, false};
    case PMIX_INT:
    case PMIX_UINT: // The library packs both as int.
    case PMIX_INT32:
    case PMIX_STATUS:
        return {4, true};
    case PMIX_UINT32:
    case PMIX_PID:
    case PMIX_PROC_RANK:
    case PMIX_INFO_DIRECTIVES:
        return {4, false};
    case PMIX_INT64:
        return {8, true};
    case PMIX_UINT64:
    case PMIX_SIZE:
    case PMIX_TIME:
    case PMIX_DEVTYPE:
        return {8, false};
    default:
        return {};
    }
}

/// The type of fixed width that is named before an array of one of C's own types.
std::optional<Type> width_named_for(Type type, Format format) {
    if (type == PMIX_PID) return PMIX_UINT32;
    if (format != Format::v3) return std::nullopt;
    if (type == PMIX_SIZE) return PMIX_UINT64;
    return type == PMIX_INT || type == PMIX_UINT ? std::optional<Type>(PMIX_INT32) : std::nullopt;
}

constexpr unsigned last_group = 56; ///< The ninth byte of an integer has 8 bits.

} // namespace

bool is_integer(Type type) {
    return integer_of(type).bytes > 0;
}

std::string_view Reader::take(std::uint64_t size) {
    if (size > rest_.size()) throw Error("it ends too early");
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
}

void Reader::take_width(Type type) {
    if (const auto width = width_named_for(type, format_); width && take_integer(PMIX_DATA_TYPE) != *width)
        throw Error("its integers have another width");
}

std::uint64_t Reader::take_integer(Type type) {
    const auto [bytes, is_signed] = integer_of(type);
    std::uint64_t value = 0;
    if (format_ == Format::v3 || bytes == 1) {
        for (const unsigned char byte : take(bytes))
            value = value << 8U | byte;
        const std::uint64_t sign = is_signed ? std::uint64_t{1} << (8 * bytes - 1) : 0;
        return (value ^ sign) - sign;
    }
    for (unsigned shift = 0;; shift += 7) {
        const std::uint64_t byte = static_cast<unsigned char>(take(1).front());
        value |= (shift == last_group ? byte : byte & 0x7fU) << shift;
        if (shift == last_group || byte < 0x80) break;
    }
    if (bytes < sizeof value && value >> 8 * bytes != 0) throw Error("a number is too large for its type");
    if (!is_signed) return value;
    return (value & 1U) != 0 ? ~(value >> 1U) : value >> 1U;
}

std::uint64_t Reader::bare_number(Type type) {
    take_width(type);
    return take_integer(type);
}

std::string_view Reader::bare_text() {
    const std::string_view text = take(bare_number(PMIX_INT32));
    return text.substr(0, text.find('\0'));
}

std::string_view Reader::bare_bytes() {
    return take(bare_number(PMIX_SIZE));
}

Proc Reader::bare_proc() {
    return {bare_text(), static_cast<pmix_rank_t>(bare_number(PMIX_PROC_RANK))};
}

Reader& Reader::array_of(std::uint64_t count) {
    if (bare_number(PMIX_INT32) != count) throw Error("an array has the wrong length");
    return *this;
}

std::uint64_t Reader::begin_list() {
    const std::uint64_t size = number(PMIX_SIZE);
    if (size > 0) array_of(size);
    return size;
}

Writer& Writer::put(std::string_view bytes) {
    bytes_ += bytes;
    return *this;
}

Writer& Writer::put_c_string(std::string_view text) {
    bytes_.append(text).push_back('\0');
    return *this;
}

void Writer::put_width(Type type) {
    if (const auto width = width_named_for(type, format_)) put_integer(PMIX_DATA_TYPE, *width);
}

void Writer::put_integer(Type type, std::uint64_t value) {
    const auto [bytes, is_signed] = integer_of(type);
    if (format_ == Format::v3 || bytes == 1) {
        for (unsigned left = bytes; left-- > 0;)
            bytes_ += static_cast<char>(value >> 8 * left);
        return;
    }
    if (is_signed) value = value >> 63U != 0 ? ~value << 1U | 1U : value << 1U;
    for (unsigned shift = 0; shift < last_group && value >= 0x80; shift += 7, value >>= 7U)
        bytes_ += static_cast<char>(value | 0x80U);
    bytes_ += static_cast<char>(value);
}

Writer& Writer::bare_number(Type type, std::uint64_t value) {
    put_width(type);
    put_integer(type, value);
    return *this;
}

Writer& Writer::bare_text(std::string_view text) {
    return bare_number(PMIX_INT32, text.size() + 1).put_c_string(text);
}

Writer& Writer::bare_bytes(std::string_view bytes) {
    return bare_number(PMIX_SIZE, bytes.size()).put(bytes);
}

Writer& Writer::bare_proc(const Proc& proc) {
    return bare_text(proc.nspace).bare_number(PMIX_PROC_RANK, proc.rank);
}

Writer& Writer::begin_list(std::uint64_t size) {
    number(PMIX_SIZE, size);
    return size > 0 ? array_of(size) : *this;
}

} // namespace muster::shim::pmix
