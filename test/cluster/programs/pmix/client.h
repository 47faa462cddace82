// What the PMIx test clients share. Any failure ends the program with status 1 and a line that names it.
#pragma once

#include <pmix.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static pmix_proc_t me;
static uint32_t job_size;

static inline void check(pmix_status_t status, const char* what) {
    if (status == PMIX_SUCCESS) return;
    fprintf(stderr, "rank %u: %s: %s\n", me.rank, what, PMIx_Error_string(status));
    exit(1);
}

static inline void require(bool condition, const char* what) {
    if (condition) return;
    fprintf(stderr, "rank %u: not true: %s\n", me.rank, what);
    exit(1);
}

/// A rank of this process's own namespace.
static inline pmix_proc_t peer(pmix_rank_t rank) {
    pmix_proc_t proc = me;
    proc.rank = rank;
    return proc;
}

/// A directive, such as PMIX_COLLECT_DATA, that is switched on.
static inline pmix_info_t flag(const char* key) {
    pmix_info_t info = {.value = {.type = PMIX_BOOL, .data.flag = true}};
    snprintf(info.key, sizeof info.key, "%s", key);
    return info;
}

/// `directive` is a flag, such as PMIX_IMMEDIATE, or NULL.
static inline pmix_value_t* get(pmix_rank_t rank, const char* key, const char* directive) {
    const pmix_proc_t owner = peer(rank);
    const pmix_info_t info = flag(directive ? directive : "");
    pmix_value_t* value = NULL;
    check(PMIx_Get(&owner, key, directive ? &info : NULL, directive ? 1 : 0, &value), key);
    return value;
}

static inline void start(void) {
    check(PMIx_Init(&me, NULL, 0), "init");
    job_size = get(PMIX_RANK_WILDCARD, PMIX_JOB_SIZE, NULL)->data.uint32;
}

static inline void finish(void) {
    check(PMIx_Finalize(NULL, 0), "finalize");
}

static inline void fence_over(const pmix_proc_t* procs, size_t count, bool collect) {
    const pmix_info_t info = flag(PMIX_COLLECT_DATA);
    check(PMIx_Fence(procs, count, collect ? &info : NULL, collect ? 1 : 0), "fence");
}

static inline void fence(bool collect) {
    fence_over(NULL, 0, collect);
}

/// Bytes that do not compress, and depend only on the key and the rank, so that any reader can check them.
static inline char* pattern(const char* key, pmix_rank_t rank, size_t size) {
    char* bytes = malloc(size + 1);
    uint64_t state = rank * 0x9e3779b97f4a7c15ULL;
    for (; *key; ++key)
        state = state * 31 + (uint64_t)*key;
    for (size_t i = 0; i < size; ++i) {
        state = state * 6364136223846793005ULL + 1442695040888963407ULL;
        bytes[i] = (char)(state >> 56);
    }
    return bytes;
}

static inline void put_pattern(const char* key, size_t size) {
    pmix_value_t value = {.type = PMIX_BYTE_OBJECT, .data.bo = {pattern(key, me.rank, size), size}};
    check(PMIx_Put(PMIX_GLOBAL, key, &value), "put");
    check(PMIx_Commit(), "commit");
    free(value.data.bo.bytes);
}

static inline void check_pattern(pmix_rank_t rank, const char* key, size_t size, const char* directive) {
    pmix_value_t* value = get(rank, key, directive);
    char* expected = pattern(key, rank, size);
    require(value->type == PMIX_BYTE_OBJECT && value->data.bo.size == size &&
                memcmp(value->data.bo.bytes, expected, size) == 0,
            "a peer's value arrives intact");
    free(expected);
    // By hand, since the macro for it calls a function that OpenPMIx 3 lacks.
    free(value->data.bo.bytes);
    free(value);
}
