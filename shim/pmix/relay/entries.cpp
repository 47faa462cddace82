#include "entries.hpp"

#include <algorithm>
#include <unordered_map>

namespace muster::shim::pmix {
namespace {

/// Its value is an array: the real key and value, and then the qualifiers.
constexpr std::string_view qualified_key = PMIX_QUALIFIED_VALUE;

Type type_of(Reader& value) {
    return static_cast<Type>(value.bare_number(PMIX_DATA_TYPE));
}

Entry next_entry(Reader& in) {
    const std::string_view key = in.text();
    return {key, in.skip(PMIX_VALUE), in.format()};
}

std::string array_entry(std::string_view key, const std::vector<Entry>& items) {
    Writer out;
    out.text(key).bare_number(PMIX_DATA_TYPE, PMIX_DATA_ARRAY).bare_number(PMIX_DATA_TYPE, PMIX_INFO);
    out.bare_number(PMIX_SIZE, items.size());
    for (const Entry& item : items) {
        Reader value(item.value, item.format);
        out.bare_text(item.key).bare_number(PMIX_INFO_DIRECTIVES,
                                            item.is_qualifier ? PMIX_INFO_QUALIFIER : 0);
        out.copy(value, PMIX_VALUE);
    }
    return out.take();
}

std::string identity_of(const Entry& entry) {
    std::string identity(entry.key);
    if (entry.key == qualified_key)
        for (const Entry& part : entry.nested())
            identity.append(1, '\0').append(part.key).append(part.is_qualifier ? part.value : "");
    return identity;
}

std::unordered_map<std::string, std::string_view> values_by_identity(std::string_view entries) {
    std::unordered_map<std::string, std::string_view> values;
    for (const Entry& entry : read_entries(entries))
        values[identity_of(entry)] = entry.value;
    return values;
}

} // namespace

bool Entry::flag() const {
    Reader in(value, format);
    const Type type = type_of(in);
    return type == PMIX_UNDEF || (type == PMIX_BOOL && in.bare_number(type) != 0);
}

std::optional<std::uint64_t> Entry::number() const {
    Reader in(value, format);
    const Type type = type_of(in);
    return is_integer(type) ? std::optional(in.bare_number(type)) : std::nullopt;
}

std::optional<std::string_view> Entry::text() const {
    Reader in(value, format);
    return type_of(in) == PMIX_STRING ? std::optional(in.bare_text()) : std::nullopt;
}

std::vector<Entry> Entry::nested() const {
    Reader in(value, format);
    if (type_of(in) != PMIX_DATA_ARRAY || type_of(in) != PMIX_INFO) return {};
    return read_infos(in, in.bare_number(PMIX_SIZE));
}

std::vector<Entry> read_entries(std::string_view entries, Format format) {
    std::vector<Entry> all;
    for (Reader in(entries, format); !in.rest().empty();)
        all.push_back(next_entry(in));
    return all;
}

std::vector<Entry> read_infos(Reader& in, std::uint64_t count) {
    std::vector<Entry> all;
    for (; count > 0; --count) {
        const std::string_view key = in.bare_text();
        const bool is_qualifier = (in.bare_number(PMIX_INFO_DIRECTIVES) & PMIX_INFO_QUALIFIER) != 0;
        all.push_back({key, in.skip(PMIX_VALUE), in.format(), is_qualifier});
    }
    return all;
}

void write_entry(Writer& out, const Entry& entry) {
    Reader value(entry.value, entry.format);
    out.text(entry.key).copy(value, PMIX_VALUE);
}

void write_entries(Writer& out, std::string_view entries) {
    if (out.format() == Format::v41) return static_cast<void>(out.put(entries));
    for (const Entry& entry : read_entries(entries)) {
        Reader original(entry.value);
        Writer value(out.format());
        Reader translated(value.copy(original, PMIX_VALUE).bytes(), out.format());
        if (type_of(translated) != PMIX_UNDEF) out.text(entry.key).put(value.bytes());
    }
}

std::string pack_entries(const std::vector<Entry>& entries) {
    Writer out;
    for (const Entry& entry : entries)
        write_entry(out, entry);
    return out.take();
}

bool has_key(std::string_view entries, std::string_view key) {
    for (Reader in(entries); !in.rest().empty();) {
        const Entry entry = next_entry(in);
        if (entry.key == key) return true;
        if (entry.key != qualified_key) continue;
        if (const std::vector<Entry> parts = entry.nested(); !parts.empty() && parts.front().key == key)
            return true;
    }
    return false;
}

std::string nest(std::string_view key, std::string_view entries) {
    return array_entry(key, read_entries(entries));
}

std::string in_context(const Entry& entry, std::uint64_t context) {
    Writer id;
    id.bare_number(PMIX_DATA_TYPE, PMIX_SIZE).bare_number(PMIX_SIZE, context);
    return array_entry(qualified_key, {entry, {PMIX_GROUP_CONTEXT_ID, id.bytes(), Format::v41, true}});
}

std::string without_keys(std::string_view from, std::string_view keys) {
    const auto unwanted = values_by_identity(keys);
    std::vector<Entry> entries = read_entries(from);
    std::erase_if(entries, [&](const Entry& entry) { return unwanted.contains(identity_of(entry)); });
    return pack_entries(entries);
}

std::string overwritten_keys(std::string_view older, std::string_view newer) {
    const auto values = values_by_identity(newer);
    Writer out;
    for (const Entry& entry : read_entries(older)) {
        const auto now = values.find(identity_of(entry));
        if (now == values.end() || now->second == entry.value) continue;
        if (entry.key == qualified_key)
            write_entry(out, entry);
        else
            out.text(entry.key).bare_number(PMIX_DATA_TYPE, PMIX_UNDEF);
    }
    return out.take();
}

} // namespace muster::shim::pmix
