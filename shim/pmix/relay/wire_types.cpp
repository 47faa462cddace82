// The layouts of PMIx's compound types, and the one walk over them that both skips and translates.
#include "wire.hpp"

#include <muster/base/error.hpp>

#include <map>
#include <vector>

namespace muster::shim::pmix {
namespace {

struct Field {
    Type type = PMIX_UNDEF;
    Type counted_by = PMIX_UNDEF; ///< The type of a number before it that says how many there are.
};

// Types of series 6, which earlier headers lack.
constexpr Type device = 70;
constexpr Type resource_unit = 72;
constexpr Type node_pid = 73;

const std::vector<Field>& fields_of(Type type) {
    constexpr Field text{PMIX_BYTE, PMIX_INT32};
    constexpr Field bytes{PMIX_BYTE, PMIX_SIZE};
    constexpr Field infos{PMIX_INFO, PMIX_SIZE};
    static const std::map<Type, std::vector<Field>> layouts{
        {PMIX_STRING, {text}},
        {PMIX_FLOAT, {text}},
        {PMIX_DOUBLE, {text}},
        {PMIX_PROC_CPUSET, {text}},
        {PMIX_PROC_NSPACE, {text}},
        {PMIX_BYTE_OBJECT, {bytes}},
        {PMIX_COMPRESSED_STRING, {bytes}},
        {PMIX_COMPRESSED_BYTE_OBJECT, {bytes}},
        {PMIX_DATA_BUFFER, {bytes}},
        {PMIX_TIMEVAL, {{PMIX_INT64}, {PMIX_INT64}}},
        {PMIX_PROC, {text, {PMIX_PROC_RANK}}},
        {PMIX_PROC_INFO, {{PMIX_PROC}, text, text, {PMIX_PID}, {PMIX_PROC_STATE}}},
        {PMIX_INFO, {text, {PMIX_INFO_DIRECTIVES}, {PMIX_VALUE}}},
        {PMIX_PDATA, {{PMIX_PROC}, text, {PMIX_VALUE}}},
        {PMIX_APP, {text, {PMIX_STRING, PMIX_INT}, {PMIX_STRING, PMIX_INT32}, text, {PMIX_INT}, infos}},
        {PMIX_QUERY, {{PMIX_STRING, PMIX_INT32}, infos}},
        {PMIX_ENVAR, {text, text, {PMIX_BYTE}}},
        {PMIX_REGATTR, {text, text, {PMIX_DATA_TYPE}, {PMIX_STRING, PMIX_INT32}}},
        {PMIX_COORD, {{PMIX_UINT8}, {PMIX_UINT32, PMIX_SIZE}}},
        {PMIX_GEOMETRY, {{PMIX_SIZE}, text, text, {PMIX_COORD, PMIX_SIZE}}},
        {PMIX_DEVICE_DIST, {text, text, {PMIX_DEVTYPE}, {PMIX_UINT16}, {PMIX_UINT16}}},
        {PMIX_ENDPOINT, {text, text, bytes}},
        {PMIX_STOR_MEDIUM, {{PMIX_UINT64}}},
        {PMIX_STOR_ACCESS, {{PMIX_UINT64}}},
        {PMIX_STOR_PERSIST, {{PMIX_UINT64}}},
        {PMIX_STOR_ACCESS_TYPE, {{PMIX_UINT16}}},
        {device, {text, text, {PMIX_DEVTYPE}}},
        {resource_unit, {{PMIX_DEVTYPE}, {PMIX_SIZE}}},
        {node_pid, {text, {PMIX_UINT32}, {PMIX_PID}}},
    };
    const auto found = layouts.find(type);
    if (found == layouts.end())
        throw Error("it has a value of PMIx's type {}, which Muster cannot pass on", type);
    return found->second;
}

constexpr Type last_type_of_series_3 = PMIX_ENVAR;
constexpr unsigned max_depth = 64;

/// Each element takes at least a byte, so the work is bounded by the input whatever counts it claims.
class Walk {
public:
    /// Without `out`, it skips.
    Walk(Reader& in, Writer* out, unsigned depth = 0) : in_(in), out_(out), depth_(depth) {}

    // NOLINTBEGIN(misc-no-recursion): values nest, up to max_depth.
    void elements(Type type, std::uint64_t count) {
        if (count == 0) return;
        if (depth_ == max_depth) throw Error("its values are nested too deeply");
        if (type == PMIX_BYTE) {
            const std::string_view bytes = in_.take(count);
            if (out_ != nullptr) out_->put(bytes);
        } else if (is_integer(type)) {
            integers(type, count);
        } else {
            for (Walk inner(in_, out_, depth_ + 1); count > 0; --count)
                inner.compound(type);
        }
    }

private:
    void compound(Type type) {
        if (type == PMIX_VALUE) return value();
        if (type == PMIX_DATA_ARRAY) {
            const auto of = static_cast<Type>(integers(PMIX_DATA_TYPE));
            const std::uint64_t size = integers(PMIX_SIZE);
            return elements(of, of == PMIX_UNDEF ? 0 : size);
        }
        for (const Field& field : fields_of(type))
            elements(field.type, field.counted_by == PMIX_UNDEF ? 1 : integers(field.counted_by));
    }

    void value() {
        if (out_ != nullptr && out_->format() == Format::v3 && is_past_series_3(in_)) {
            out_->bare_number(PMIX_DATA_TYPE, PMIX_UNDEF);
            return Walk(in_, nullptr, depth_).value();
        }
        const auto type = static_cast<Type>(integers(PMIX_DATA_TYPE));
        elements(type, type == PMIX_UNDEF ? 0 : 1);
    }
    // NOLINTEND(misc-no-recursion)

    static bool is_past_series_3(Reader value) {
        const std::uint64_t type = value.bare_number(PMIX_DATA_TYPE);
        return (type == PMIX_DATA_ARRAY ? value.bare_number(PMIX_DATA_TYPE) : type) > last_type_of_series_3;
    }

    /// Returns the last.
    std::uint64_t integers(Type type, std::uint64_t count = 1) {
        in_.take_width(type);
        if (out_ != nullptr) out_->put_width(type);
        std::uint64_t value = 0;
        for (; count > 0; --count) {
            value = in_.take_integer(type);
            if (out_ != nullptr) out_->put_integer(type, value);
        }
        return value;
    }

    Reader& in_;
    Writer* out_;
    unsigned depth_;
};

} // namespace

std::string_view Reader::skip(Type type, std::uint64_t count) {
    const std::string_view before = rest_;
    Walk(*this, nullptr).elements(type, count);
    return before.substr(0, before.size() - rest_.size());
}

Writer& Writer::copy(Reader& in, Type type, std::uint64_t count) {
    if (in.format() == format_) return put(in.skip(type, count));
    Walk(in, this).elements(type, count);
    return *this;
}

} // namespace muster::shim::pmix
