#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// Slurm's host lists, such as "login,rack[1-2]n[01-16,20]".
namespace muster {

/// The names in the order written, repeats included. Commas and white space separate items. Throws Error
/// for a malformed list, and for one of more than max_nodes names before expanding any.
std::vector<std::string> expand_hostlist(std::string_view list);

/// A short list that expands to `names`, in their order.
std::string fold_hostlist(std::span<const std::string> names);

/// The items of a list, unexpanded: it is cut at commas and white space outside brackets.
std::vector<std::string_view> hostlist_items(std::string_view list);

/// From Slurm's short form of a count for each node, such as "16(x2),8". Empty if `text` is not that.
std::vector<std::uint32_t> expand_counts(std::string_view text);

} // namespace muster
