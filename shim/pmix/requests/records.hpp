#pragma once

#include <muster/step/ids.hpp>

#include <string>
#include <string_view>

// What one rank adds to the data of a fence or a fetch. Records are simply joined, and read where they lie.
namespace muster::shim::pmix {

struct Record {
    enum class Kind : std::uint8_t { values, overwritten_keys, group_values };

    Kind kind = Kind::values;
    ProcessId owner;
    std::uint32_t version = 0;
    std::string_view entries;
};

void append_record(std::string& records, const Record& record);
/// Takes the first from `records`. Throws Error if there is none.
Record take_record(std::string_view& records);

} // namespace muster::shim::pmix
