#pragma once

#include <muster/base/format.hpp>

#include <cerrno>
#include <stdexcept>
#include <system_error>
#include <utility>

namespace muster {

/// A failure that a user will read: what failed, the offending value, and what to do. The program's
/// edge prints it after "muster: ". Formats are checked at compile time, so users' text cannot be one.
class Error : public std::runtime_error {
public:
    template <class... Args>
    explicit Error(fmt::format_string<Args...> format, Args&&... args)
        : std::runtime_error(formatted(format, std::forward<Args>(args)...)) {}
};

/// The Error for a system call that has just failed: the message, then errno's meaning.
template <class... Args>
Error system_failure(fmt::format_string<Args...> format, Args&&... args) {
    const int code = errno;
    return Error("{}: {}", formatted(format, std::forward<Args>(args)...),
                 std::generic_category().message(code));
}

} // namespace muster
