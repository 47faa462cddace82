#pragma once

#include "wire.hpp"

#include <vector>

// Entries are keys with their values, packed one after another as a client of format v41 commits and reads
// them. The shim keeps all values in this form, and looks at no more of one than its extent.
namespace muster::shim::pmix {

/// A key and its packed value. It points into the message or the entries that it was read from.
struct Entry {
    std::string_view key;
    std::string_view value;
    Format format = Format::v41;
    bool is_qualifier = false;

    /// A key without a value is true.
    [[nodiscard]] bool flag() const;
    /// Of any integer type. Clients do not all use the standard's.
    [[nodiscard]] std::optional<std::uint64_t> number() const;
    [[nodiscard]] std::optional<std::string_view> text() const;
    /// None unless the value is an array of infos.
    [[nodiscard]] std::vector<Entry> nested() const;
};

std::vector<Entry> read_entries(std::string_view entries, Format format = Format::v41);
/// Reads `count` bare infos.
std::vector<Entry> read_infos(Reader& in, std::uint64_t count);

void write_entry(Writer& out, const Entry& entry);
/// Leaves out those of a type that the format lacks.
void write_entries(Writer& out, std::string_view entries);
std::string pack_entries(const std::vector<Entry>& entries);

/// Also where it is the key of a value with qualifiers.
bool has_key(std::string_view entries, std::string_view key);
/// One entry whose value is an array of all these.
std::string nest(std::string_view key, std::string_view entries);
/// `entry` as a value that is read with the qualifier PMIX_GROUP_CONTEXT_ID.
std::string in_context(const Entry& entry, std::uint64_t context);

/// The entries of `from` whose keys are not in `keys`. Values with different qualifiers have different keys.
std::string without_keys(std::string_view from, std::string_view keys);
/// Entries that name the keys to which `newer` gives another value than `older` does.
std::string overwritten_keys(std::string_view older, std::string_view newer);

} // namespace muster::shim::pmix
