#pragma once

#include <tuple>

/// Names the members that encode() and decode() carry, in order, without the cost of including them.
#define MUSTER_FIELDS(...)                                                                                   \
    auto fields() {                                                                                          \
        return std::tie(__VA_ARGS__);                                                                        \
    }                                                                                                        \
    [[nodiscard]] auto fields() const {                                                                      \
        return std::tie(__VA_ARGS__);                                                                        \
    }
