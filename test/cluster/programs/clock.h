#pragma once

#include <time.h>

/// Milliseconds on a clock that all hosts of the test cluster share.
static inline double now_ms(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}
