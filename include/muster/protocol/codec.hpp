#pragma once

#include <muster/base/error.hpp>
#include <muster/base/fields.hpp>
#include <muster/step/ids.hpp>

// First: before 4.1.2, the adaptors do not include it themselves.
#include <msgpack/object.hpp>

#include <msgpack/adaptor/bool.hpp>
#include <msgpack/adaptor/cpp11/array_unsigned_char.hpp>
#include <msgpack/adaptor/cpp17/optional.hpp>
#include <msgpack/adaptor/int.hpp>
#include <msgpack/adaptor/map.hpp>
#include <msgpack/adaptor/pair.hpp>
#include <msgpack/adaptor/string.hpp>
#include <msgpack/adaptor/vector.hpp>
#include <msgpack/pack.hpp>

#include <functional>
#include <string>
#include <string_view>
#include <variant>

// MessagePack for Muster's plain structs. This header is slow to compile: keep it out of other headers.
namespace muster {

/// A type that lists its members with MUSTER_FIELDS. If it has a validate(), decode() calls that.
template <class T>
concept Record = requires(T record) {
    record.fields();
};

/// Calls `use` with the value in `bytes`. Throws Error if they are anything but one whole value, or if
/// `use` finds another type than it expects. Memory stays proportional to the size of `bytes`.
void with_unpacked(std::string_view bytes, const std::function<void(const msgpack::object&)>& use);

template <class T>
std::string encode(const T& value) {
    struct {
        std::string bytes;
        void write(const char* data, std::size_t size) { bytes.append(data, size); }
    } sink;
    msgpack::packer(sink).pack(value);
    return std::move(sink.bytes);
}

/// Throws Error unless `bytes` hold exactly one valid T.
template <class T>
T decode(std::string_view bytes) {
    T value{};
    with_unpacked(bytes, [&](const msgpack::object& object) { object.convert(value); });
    return value;
}

inline const msgpack::object* array_items(const msgpack::object& object, std::size_t count) {
    if (object.type != msgpack::type::ARRAY || object.via.array.size != count) throw msgpack::type_error();
    return object.via.array.ptr;
}

} // namespace muster

namespace msgpack {
MSGPACK_API_VERSION_NAMESPACE(MSGPACK_DEFAULT_API_NS) {
    namespace adaptor {

    template <class T>
    struct pack<T, std::enable_if_t<muster::Record<T>>> {
        template <class Stream>
        packer<Stream>& operator()(packer<Stream>& out, const T& record) const {
            out.pack_array(std::tuple_size_v<decltype(record.fields())>);
            std::apply([&](const auto&... field) { (out.pack(field), ...); }, record.fields());
            return out;
        }
    };

    template <class T>
    struct convert<T, std::enable_if_t<muster::Record<T>>> {
        const msgpack::object& operator()(const msgpack::object& in, T& record) const {
            [[maybe_unused]] const auto* item =
                muster::array_items(in, std::tuple_size_v<decltype(record.fields())>);
            std::apply([&](auto&... field) { (item++->convert(field), ...); }, record.fields());
            if constexpr (requires { record.validate(); }) record.validate();
            return in;
        }
    };

    template <class T>
    struct pack<T, std::enable_if_t<std::is_enum_v<T>>> {
        template <class Stream>
        packer<Stream>& operator()(packer<Stream>& out, T value) const {
            return out.pack(muster::number(value));
        }
    };

    template <class T>
    struct convert<T, std::enable_if_t<std::is_enum_v<T>>> {
        const msgpack::object& operator()(const msgpack::object& in, T& value) const {
            value = T{in.as<std::underlying_type_t<T>>()};
            return in;
        }
    };

    template <class... Kinds>
    struct pack<std::variant<Kinds...>> {
        template <class Stream>
        packer<Stream>& operator()(packer<Stream>& out, const std::variant<Kinds...>& value) const {
            out.pack_array(2).pack(value.index());
            std::visit([&](const auto& kind) { out.pack(kind); }, value);
            return out;
        }
    };

    template <class... Kinds>
    struct convert<std::variant<Kinds...>> {
        const msgpack::object& operator()(const msgpack::object& in, std::variant<Kinds...>& value) const {
            const auto* items = muster::array_items(in, 2);
            const auto wanted = items[0].as<std::size_t>();
            std::size_t index = 0;
            if (!((index++ == wanted && (items[1].convert(value.template emplace<Kinds>()), true)) || ...))
                throw msgpack::type_error();
            return in;
        }
    };

    } // namespace adaptor
}
} // namespace msgpack
