#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace muster {

/// Logical indexes from `first` to `last`.
struct IndexRange {
    std::uint32_t first = 0;
    std::uint32_t last = 0;
};

/// Such as "0-3,8". Throws Error.
std::vector<IndexRange> parse_index_ranges(std::string_view text);

/// Some CPUs of one package, or of the whole node.
struct CpuGroup {
    std::optional<std::uint32_t> package;
    std::vector<IndexRange> cpus; ///< Empty: all.
};

/// A rank file's "0,2", "1:0-1", "0:*" or "S1", or several joined by ';'. Throws Error.
std::vector<CpuGroup> parse_cpu_list(std::string_view text);

} // namespace muster
