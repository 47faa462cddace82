// In C, because the selector uses it too.
#pragma once

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/single_threaded.h>
#include <unistd.h>

/// Grows this process's table of descriptors to hold `count`, or as many as its limit allows.
///
/// Linux doubles the table when it is full, first at 64. Once a process has threads, each doubling sleeps
/// through an RCU grace period, which is 10 to 30 ms. Before it has any, growing the table is free.
static inline void reserve_descriptors(rlim_t count) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
    const int last = (int)(count < limit.rlim_cur ? count : limit.rlim_cur) - 1;
    const int copy = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, last);
    if (copy >= 0) close(copy);
}

/// For a process that may never need them, and so should not wait.
static inline void reserve_descriptors_if_free(rlim_t count) {
    if (__libc_single_threaded) reserve_descriptors(count);
}
