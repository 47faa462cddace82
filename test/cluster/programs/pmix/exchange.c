// Fences and reads of every kind, each checked by every rank. Rank 0 prints "ok size=N".
//
//   exchange SCENARIO NUMBER     the scenarios are listed at the end of this file
//
// The ranks must share their working directory: a file there tells them who has reached a fence.
#include "client.h"

#include <fcntl.h>
#include <semaphore.h>
#include <unistd.h>

enum { small = 100, most_ranks = 1024 };

typedef struct {
    pmix_proc_t procs[most_ranks];
    size_t count;
} Members;

/// The ranks first, first + stride, ... below `end`.
static Members every(uint32_t first, uint32_t stride, uint32_t end) {
    Members members = {.count = 0};
    require(job_size <= most_ranks, "the job is small enough");
    for (uint32_t rank = first; rank < end && rank < job_size; rank += stride)
        members.procs[members.count++] = peer(rank);
    return members;
}

static const char* numbered(const char* name, uint32_t number) {
    static char text[64];
    snprintf(text, sizeof text, "%s.%u", name, number);
    return text;
}

/// Gives the other ranks time to get ahead, if they can.
static void dawdle(void) {
    usleep(200000);
}

/// `late` enters the fence last, and no member may have left it before then.
static void check_barrier(const Members* members, pmix_rank_t late, bool collect, const char* name) {
    if (me.rank == late) {
        dawdle();
        close(creat(numbered(name, late), 0600));
    }
    fence_over(members ? members->procs : NULL, members ? members->count : 0, collect);
    require(access(numbered(name, late), F_OK) == 0, "a fence waits for its last member");
}

/// PMIX_IMMEDIATE forbids asking another node, so the values must have come with the fence.
static void check_delivered(const Members* members, const char* key, size_t size) {
    for (size_t i = 0; i < members->count; ++i)
        check_pattern(members->procs[i].rank, key, size, PMIX_IMMEDIATE);
}

static void barrier(uint32_t late) {
    check_barrier(NULL, late, false, "empty");
    check_barrier(NULL, late, true, "collecting-nothing");
    put_pattern("value", small);
    check_barrier(NULL, late, true, "collecting");
    check_barrier(NULL, late, false, "empty-again");
}

static void collect(uint32_t size) {
    const Members all = every(0, 1, job_size);
    put_pattern("value", size);
    fence(true);
    check_delivered(&all, "value", size);
}

static void direct(uint32_t size) {
    put_pattern("value", size);
    fence(false);
    for (pmix_rank_t rank = 0; rank < job_size; ++rank)
        check_pattern(rank, "value", size, NULL);
}

static void rounds(uint32_t count) {
    const Members all = every(0, 1, job_size);
    for (uint32_t round = 0; round < count; ++round) {
        put_pattern(numbered("round", round), small + round);
        fence(true);
        check_delivered(&all, numbered("round", round), small + round);
        fence(false);
    }
}

static void lone_value(uint32_t owner) {
    if (me.rank == owner) put_pattern("value", small);
    fence(true);
    check_pattern(owner, "value", small, PMIX_IMMEDIATE);
}

static void in_subset(const Members* members) {
    put_pattern("value", small);
    check_barrier(members, members->procs[members->count - 1].rank, true, "collecting");
    check_delivered(members, "value", small);
    check_barrier(members, members->procs[0].rank, false, "empty");
}

static void strided(uint32_t stride) {
    const Members members = every(me.rank % stride, stride, job_size);
    in_subset(&members);
}

static void blocks(uint32_t length) {
    const uint32_t first = me.rank - me.rank % length;
    const Members members = every(first, 1, first + length);
    in_subset(&members);
}

/// Only the ranks from `first` on take part. The others already wait in the closing fence over all.
static void tail(uint32_t first) {
    const Members members = every(first, 1, job_size);
    if (me.rank >= first) in_subset(&members);
}

/// The whole job, first as the wildcard rank, then as a list that each rank gives in an order of its own.
static void spellings(uint32_t late) {
    const Members wildcard = {{peer(PMIX_RANK_WILDCARD)}, 1};
    check_barrier(&wildcard, late, false, "wildcard");
    Members rotated = {.count = job_size};
    for (uint32_t i = 0; i < job_size; ++i)
        rotated.procs[i] = peer((me.rank + i) % job_size);
    put_pattern("value", small);
    check_barrier(&rotated, late, true, "listed");
    check_delivered(&rotated, "value", small);
}

static void count_completion(pmix_status_t status, void* completions) {
    check(status, "non-blocking fence");
    sem_post(completions);
}

/// Each rank is in three fences at once, and its neighbours enter them in other orders.
static void overlapping(uint32_t stride) {
    const Members sets[] = {every(0, 1, job_size), every(me.rank % stride, stride, job_size),
                            every(me.rank - me.rank % stride, 1, me.rank - me.rank % stride + stride)};
    const pmix_info_t collecting = flag(PMIX_COLLECT_DATA);
    sem_t completions;
    sem_init(&completions, 0, 0);
    put_pattern("value", small);
    for (uint32_t i = 0; i < 3; ++i) {
        const Members* members = &sets[(me.rank + i) % 3];
        check(PMIx_Fence_nb(members->procs, members->count, &collecting, 1, count_completion, &completions),
              "non-blocking fence");
    }
    for (int i = 0; i < 3; ++i)
        sem_wait(&completions);
    check_delivered(&sets[0], "value", small);
}

/// There is no fence: the readers ask before the owner has put anything.
static void early_read(uint32_t owner) {
    if (me.rank == owner) {
        dawdle();
        put_pattern("value", small);
    }
    check_pattern(owner, "value", small, NULL);
}

static void absent_key(uint32_t owner) {
    put_pattern("value", small);
    fence(false);
    if (me.rank != 0) return;
    const pmix_proc_t proc = peer(owner);
    pmix_info_t limit;
    PMIx_Info_load(&limit, PMIX_TIMEOUT, &(int){1}, PMIX_INT);
    pmix_value_t* value = NULL;
    const pmix_status_t status = PMIx_Get(&proc, "absent", &limit, 1, &value);
    require(status == PMIX_ERR_NOT_FOUND || status == PMIX_ERR_TIMEOUT, PMIx_Error_string(status));
    check_pattern(owner, "value", small, NULL);
}

/// The owner puts the key once rank 0 has given up on it. Rank 1 asks in the meantime.
static void second_reader(uint32_t owner) {
    put_pattern("value", small);
    fence(false);
    const pmix_proc_t pair[] = {peer(0), peer(owner)};
    if (me.rank == 0) {
        pmix_value_t* value = NULL;
        require(PMIx_Get(&pair[1], "late", NULL, 0, &value) != PMIX_SUCCESS, "the key is not there yet");
    }
    if (me.rank == 0 || me.rank == owner) fence_over(pair, 2, false);
    if (me.rank == owner) put_pattern("late", small);
    if (me.rank != 1) return;
    usleep(1700000);
    check_pattern(owner, "late", small, NULL);
}

static const struct {
    const char* name;
    void (*run)(uint32_t number);
} scenarios[] = {
    {"absent-key", absent_key},
    {"barrier", barrier},
    {"blocks", blocks},
    {"collect", collect},
    {"direct", direct},
    {"early-read", early_read},
    {"lone-value", lone_value},
    {"overlapping", overlapping},
    {"rounds", rounds},
    {"second-reader", second_reader},
    {"spellings", spellings},
    {"strided", strided},
    {"tail", tail},
};

int main(int argc, char** argv) {
    require(argc == 3, "the arguments are a scenario and a number");
    size_t chosen = 0;
    while (strcmp(scenarios[chosen].name, argv[1]) != 0)
        require(++chosen < sizeof scenarios / sizeof *scenarios, "the scenario is known");
    start();
    scenarios[chosen].run(strtoul(argv[2], NULL, 10));
    fence(false);
    finish();
    if (me.rank == 0) printf("ok size=%u\n", job_size);
    return 0;
}
