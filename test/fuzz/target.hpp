#pragma once

#include <cstdlib>
#include <string>
#include <string_view>
#include <vector>

// A fuzz target is one file that defines the first two of these functions.
namespace muster::fuzz {

/// Gives `input` to the code under test, which may refuse it with an Error. Any other exception is a finding.
void exercise(std::string_view input);

/// Where the search begins: valid inputs, and those that have found a fault before.
std::vector<std::string> examples();

/// For what must be true of any input that is accepted.
inline void require(bool condition) {
    if (!condition) std::abort();
}

} // namespace muster::fuzz
