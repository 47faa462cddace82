#pragma once

#include <muster/base/error.hpp>

#include <string>

// CppUTest would redefine `new` as a macro, which breaks any standard header included after it.
#define CPPUTEST_MEM_LEAK_DETECTION_DISABLED
#include <CppUTest/TestHarness.h>

/// The message of the muster::Error that `action` throws, or "no error".
template <class Action>
std::string error_of(Action action) {
    try {
        action();
    } catch (const muster::Error& error) {
        return error.what();
    }
    return "no error";
}

#define CHECK_TEXT_EQUAL(expected, actual)                                                                   \
    STRCMP_EQUAL(std::string(expected).c_str(), std::string(actual).c_str())

/// Checks that the expression throws a muster::Error whose message contains `part`.
#define CHECK_ERROR(part, ...)                                                                               \
    STRCMP_CONTAINS(std::string(part).c_str(), error_of([&] { static_cast<void>(__VA_ARGS__); }).c_str())
