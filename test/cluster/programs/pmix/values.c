// Values of many sizes and types, put, overwritten and read. Every read is checked. Rank 0 prints "ok
// size=N".
//
//   values random SEED     each round, every rank overwrites some of its keys, and reads those of some others
//   values mapped SEED     the same, but most second reads do without a refresh, as the shared store allows
//   values growing BYTES   each round, every rank adds a key of that size, and reads its neighbour's
//   values types 0         a value of each common type
//   values version 0       prints the rank's library instead
//
// It uses only what all series of OpenPMIx have.
#include "client.h"

#include <sys/time.h>

enum { rounds = 8, keys = 4, most_ranks = 64 };

static uint32_t seed;

/// Every rank can work out what any other does.
static uint32_t chance(uint32_t round, uint32_t rank, uint32_t what, uint32_t limit) {
    uint64_t state = ((seed * 1000003ULL + round) * 1000003 + rank) * 1000003 + what;
    for (int i = 0; i < 3; ++i)
        state = (state ^ state >> 29U) * 0xbf58476d1ce4e5b9ULL + 1;
    return (state >> 33U) % limit;
}

static bool puts_key(uint32_t round, uint32_t rank, uint32_t key) {
    return round == 0 || chance(round, rank, key, 2) == 0;
}

/// Mostly around the sizes of a store's own items, and now and then larger than its segments used to be.
static pmix_byte_object_t value_of(uint32_t round, uint32_t rank, uint32_t key) {
    while (!puts_key(round, rank, key))
        --round;
    const uint32_t limits[] = {8, 8, 40, 40, 1000, 400000};
    const size_t size = 1 + chance(round, rank, 200 + key, limits[chance(round, rank, 100 + key, 6)]);
    const char name[] = {(char)('a' + key), (char)('a' + round), '\0'};
    return (pmix_byte_object_t){pattern(name, rank, size), size};
}

static void put_round(uint32_t round) {
    for (uint32_t key = 0; key < keys; ++key) {
        if (!puts_key(round, me.rank, key)) continue;
        pmix_value_t value = {.type = PMIX_BYTE_OBJECT, .data.bo = value_of(round, me.rank, key)};
        check(PMIx_Put(PMIX_GLOBAL, (char[]){(char)('a' + key), '\0'}, &value), "put");
        free(value.data.bo.bytes);
        if (chance(round, me.rank, 300 + key, 2) == 0) check(PMIx_Commit(), "commit");
    }
    check(PMIx_Commit(), "commit");
}

/// A client keeps what it has read of a rank, so only the first time can do without a refresh.
static void read_round(uint32_t round, pmix_rank_t owner, bool again) {
    for (uint32_t key = 0; key < keys; ++key) {
        const pmix_value_t* value =
            get(owner, (char[]){(char)('a' + key), '\0'}, again && key == 0 ? PMIX_GET_REFRESH_CACHE : NULL);
        const pmix_byte_object_t expected = value_of(round, owner, key);
        require(value->data.bo.size == expected.size &&
                    memcmp(value->data.bo.bytes, expected.bytes, expected.size) == 0,
                "a read gives the value that was put last");
        free(expected.bytes);
    }
}

static void random_values(bool mapped) {
    bool has_read[most_ranks] = {false};
    require(job_size <= most_ranks, "the job is small enough");
    for (uint32_t round = 0; round < rounds; ++round) {
        put_round(round);
        fence(chance(round, 0, 400, 2) == 0);
        for (pmix_rank_t owner = 0; owner < job_size; ++owner) {
            if (owner == me.rank || chance(round, me.rank, 500 + owner, 4) != 0) continue;
            read_round(round, owner, mapped ? chance(round, me.rank, 600 + owner, 3) == 0 : has_read[owner]);
            has_read[owner] = true;
        }
        fence(false);
    }
}

static void growing_values(size_t size) {
    for (int round = 0; round < 100; ++round) {
        char key[16];
        snprintf(key, sizeof key, "%d", round);
        put_pattern(key, size);
        fence(true);
        check_pattern((me.rank + job_size / 2) % job_size, key, size, NULL);
    }
}

static void typed_values(void) {
    pmix_proc_t proc = peer(7);
    int numbers[] = {-1, 0, 1 << 30};
    pmix_data_array_t array = {PMIX_INT, 3, numbers};
    pmix_value_t values[] = {
        {PMIX_BOOL, {.flag = true}},
        {PMIX_INT8, {.int8 = -3}},
        {PMIX_INT16, {.int16 = -300}},
        {PMIX_INT, {.integer = -70000}},
        {PMIX_UINT, {.uint = 4000000000U}},
        {PMIX_INT64, {.int64 = INT64_MIN}},
        {PMIX_UINT64, {.uint64 = UINT64_MAX}},
        {PMIX_SIZE, {.size = 1ULL << 40U}},
        {PMIX_PID, {.pid = 4321}},
        {PMIX_STATUS, {.status = -46}},
        {PMIX_DOUBLE, {.dval = 2.5}},
        {PMIX_TIME, {.time = 1700000000}},
        {PMIX_TIMEVAL, {.tv = {5, 6}}},
        {PMIX_STRING, {.string = "text"}},
        {PMIX_PROC, {.proc = &proc}},
        {PMIX_DATA_ARRAY, {.darray = &array}},
    };
    const size_t widths[] = {1, 1, 2, 4, 4, 8, 8, 8, 4, 4, 8, 8, sizeof(struct timeval)};
    const size_t count = sizeof values / sizeof *values, plain = sizeof widths / sizeof *widths;
    for (size_t i = 0; i < count; ++i)
        check(PMIx_Put(PMIX_GLOBAL, (char[]){(char)('a' + i), '\0'}, &values[i]), "put");
    check(PMIx_Commit(), "commit");
    fence(true);
    for (pmix_rank_t owner = 0; owner < job_size; ++owner) {
        const pmix_value_t* got[sizeof values / sizeof *values];
        for (size_t i = 0; i < count; ++i) {
            got[i] = get(owner, (char[]){(char)('a' + i), '\0'}, NULL);
            require(got[i]->type == values[i].type, "a value keeps its type");
            require(i >= plain || memcmp(&got[i]->data, &values[i].data, widths[i]) == 0, "a number arrives");
        }
        require(strcmp(got[plain]->data.string, "text") == 0 && got[plain + 1]->data.proc->rank == 7 &&
                    memcmp(got[plain + 2]->data.darray->array, numbers, sizeof numbers) == 0,
                "a compound value arrives");
    }
}

int main(int argc, char** argv) {
    require(argc == 3, "the arguments are a scenario and a number");
    if (strcmp(argv[1], "version") == 0) return puts(PMIx_Get_version()) < 0;
    seed = strtoul(argv[2], NULL, 10);
    start();
    if (strcmp(argv[1], "types") == 0)
        typed_values();
    else if (strcmp(argv[1], "growing") == 0)
        growing_values(seed);
    else
        random_values(strcmp(argv[1], "mapped") == 0);
    fence(false);
    finish();
    if (me.rank == 0) printf("ok size=%u\n", job_size);
    return 0;
}
