#include <muster/protocol/codec.hpp>

#include <msgpack/null_visitor.hpp>
#include <msgpack/unpack.hpp>

namespace muster {
namespace {

constexpr std::size_t max_depth = 32;

/// The unpacker allocates for whatever count an array announces. This pass allocates nothing, and fails
/// unless every announced item is really there.
struct ShapeCheck : msgpack::null_visitor {
    std::size_t depth = 0;
    bool start_array(std::uint32_t /*count*/) { return ++depth <= max_depth; }
    bool start_map(std::uint32_t /*count*/) { return ++depth <= max_depth; }
    bool end_array() { return depth-- > 0; }
    bool end_map() { return depth-- > 0; }
};

bool refer_to_input(msgpack::type::object_type /*type*/, std::size_t /*size*/, void* /*context*/) {
    return true;
}

} // namespace

void with_unpacked(std::string_view bytes, const std::function<void(const msgpack::object&)>& use) {
    ShapeCheck check;
    std::size_t used = 0;
    if (!msgpack::parse(bytes.data(), bytes.size(), used, check) || used != bytes.size())
        throw Error("a message of {} bytes is cut short or malformed", bytes.size());
    try {
        use(msgpack::unpack(bytes.data(), bytes.size(), refer_to_input).get());
    } catch (const msgpack::type_error&) {
        throw Error("a message of {} bytes does not have the expected fields", bytes.size());
    }
}

} // namespace muster
