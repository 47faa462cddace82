// What MPICH asks of PMI-1 at start-up, with every value checked. It needs no library, so that it is the same
// program under every launcher.
//
//   pmi1-wireup full BYTES      put BYTES, barrier, read up to 32 peers' values
//   pmi1-wireup fence ROUNDS    barriers alone
//
// Rank 0 prints "ok size=N", how long the exchange took, and when it ended.
#include "clock.h"
#include "require.h"

#include <stdarg.h>
#include <string.h>
#include <unistd.h>

enum { line_size = 2048 };

static int server, rank, size;
static char answer[line_size], space[256];

static int variable(const char* name) {
    REQUIRE(getenv(name) != NULL);
    return (int)strtol(getenv(name), NULL, 10);
}

__attribute__((format(printf, 1, 2))) static void ask(const char* format, ...) {
    char request[line_size];
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(request, sizeof request, format, arguments);
    va_end(arguments);
    REQUIRE(write(server, request, length) == length);
    size_t received = 0;
    while (received == 0 || answer[received - 1] != '\n') {
        const ssize_t count = read(server, answer + received, sizeof answer - received);
        REQUIRE(count > 0);
        received += count;
    }
    answer[received - 1] = '\0';
    REQUIRE(strstr(answer, " rc=") == NULL || strstr(answer, " rc=0") != NULL);
}

/// Spoils the rest of the answer.
static const char* field(const char* prefix) {
    char* start = strstr(answer, prefix);
    REQUIRE(start != NULL);
    return strtok(start + strlen(prefix), " ");
}

static const char* value_of(int owner, int bytes) {
    static char value[line_size / 2];
    REQUIRE(bytes < (int)sizeof value);
    snprintf(value, sizeof value, "%0*d", bytes, owner);
    return value;
}

static void exchange(int bytes) {
    ask("cmd=put kvsname=%s key=endpoint-%d value=%s\n", space, rank, value_of(rank, bytes));
    ask("cmd=barrier_in\n");
    const int reads = size < 32 ? size : 32;
    for (int i = 0; i < reads; ++i) {
        const int peer = (rank + 1 + i * size / reads) % size;
        ask("cmd=get kvsname=%s key=endpoint-%d\n", space, peer);
        REQUIRE(strcmp(field(" value="), value_of(peer, bytes)) == 0);
    }
    ask("cmd=barrier_in\n");
}

int main(int argc, char** argv) {
    REQUIRE(argc == 3);
    const int number = (int)strtol(argv[2], NULL, 10);
    const int only_barriers = strcmp(argv[1], "fence") == 0;
    server = variable("PMI_FD");
    rank = variable("PMI_RANK");
    size = variable("PMI_SIZE");
    ask("cmd=init pmi_version=1 pmi_subversion=1\n");
    ask("cmd=get_maxes\n");
    ask("cmd=get_appnum\n");
    ask("cmd=get_my_kvsname\n");
    snprintf(space, sizeof space, "%s", field(" kvsname="));
    ask("cmd=get kvsname=%s key=PMI_process_mapping\n", space);
    if (only_barriers) ask("cmd=barrier_in\n");

    const double began = now_ms();
    for (int i = 0; only_barriers && i < number; ++i)
        ask("cmd=barrier_in\n");
    if (!only_barriers) exchange(number);
    const double ended = now_ms();
    ask("cmd=finalize\n");
    if (rank == 0) printf("ok size=%d exchange=%.1f at=%.1f\n", size, ended - began, ended);
    return 0;
}
