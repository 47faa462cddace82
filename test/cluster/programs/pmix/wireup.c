// What an MPI library asks of PMIx at start-up, with every value checked.
//
//   wireup full BYTES      put BYTES, fence with data, read up to 32 peers' values
//   wireup direct BYTES    put BYTES, fence without data, read up to 4 peers' values on demand
//   wireup fence ROUNDS    fences without data
//
// Rank 0 prints "ok size=N", how long the exchange took, and when it ended.
#include "client.h"
#include "clock.h"

static void exchange(bool full, size_t bytes) {
    put_pattern("endpoint", bytes);
    fence(full);
    const uint32_t most = full ? 32 : 4;
    const uint32_t reads = job_size < most ? job_size : most;
    for (uint64_t i = 0; i < reads; ++i)
        check_pattern((me.rank + 1 + i * job_size / reads) % job_size, "endpoint", bytes, NULL);
    fence(false);
}

int main(int argc, char** argv) {
    require(argc == 3, "the arguments are MODE and a number");
    const size_t number = strtoul(argv[2], NULL, 10);
    const bool only_fences = strcmp(argv[1], "fence") == 0;
    start();
    if (only_fences) fence(false);

    const double began = now_ms();
    if (only_fences) {
        for (size_t i = 0; i < number; ++i)
            fence(false);
    } else {
        exchange(strcmp(argv[1], "full") == 0, number);
    }
    const double ended = now_ms();
    finish();
    if (me.rank == 0) printf("ok size=%u exchange=%.1f at=%.1f\n", job_size, ended - began, ended);
    return 0;
}
