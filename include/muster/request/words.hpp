#pragma once

#include <muster/base/error.hpp>

#include <functional>
#include <optional>
#include <string>
#include <vector>

// What the files and options that users write have in common.
namespace muster {

/// Calls `use` with each line and its number, whatever the line ends, and without a byte-order mark.
void for_each_line(std::string_view contents, const std::string& path,
                   const std::function<void(std::string_view, std::uint32_t)>& use);

/// Calls `use` for each line of a host or rank file that has any words. Comments (#, // and /* */) are
/// gone, and so are the blanks around '=', ':', ';' and ','.
void for_each_line_of_words(std::string_view contents, const std::string& path,
                            const std::function<void(const std::vector<std::string>&, std::uint32_t)>& use);

bool is_blank(char character);
std::string lower_case(std::string_view text);
/// In double quotes, cut short if it is long, with unprintable bytes in hexadecimal.
std::string quote(std::string_view text);

/// "KEY=VALUE" as the key in lower case and the value. Without '=' there is no value.
std::pair<std::string, std::optional<std::string_view>> split_setting(std::string_view word);

/// A number from 1 to max_ranks. Throws Error, which calls it `what`, such as "slot count".
std::uint32_t parse_count(std::string_view text, std::string_view what);

/// Runs `action`, and puts what `place` returns before the message of any Error.
template <class Place, class Action>
auto citing(Place place, Action action) {
    try {
        return action();
    } catch (const Error& error) {
        throw Error("{}{}", place(), error.what());
    }
}

} // namespace muster
