#pragma once

#include <muster/step/placement.hpp>

#include <optional>

namespace muster {

/// The one of `keywords` that `word` is or begins, in any case. "socket" is "package" wherever that is
/// allowed. Throws Error, which calls the word a `what` and lists the keywords.
std::string_view match_keyword(std::string_view word, const std::vector<std::string_view>& keywords,
                               std::string_view what);

/// The names of the objects below the node, and then `others`.
std::vector<std::string_view> objects_and(std::initializer_list<std::string_view> others);
std::optional<Level> level_named(std::string_view keyword);

/// Cuts a policy at Open MPI 5's colons and 4.1's commas, but not at the commas of a list of CPUs.
std::vector<std::string> policy_words(std::string_view text);

} // namespace muster
