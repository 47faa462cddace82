// Uses one part of Slurm's libpmi2, and checks the answers. The table in main() lists the parts.
#include "require.h"

#include <slurm/pmi2.h>

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#define CALL(call) REQUIRE((call) == PMI2_SUCCESS)

static int spawned, size, rank, application;
static char got[PMI2_MAX_VALLEN];
static const char* program;

/// With the characters that the protocol gives a meaning to. The last two results are valid.
static const char* text_of(int number) {
    static char texts[2][32];
    static unsigned turn;
    char* text = texts[turn++ % 2];
    snprintf(text, sizeof texts[0], "%d; a=b ;;", number);
    return text;
}

static int get(const char* job, const char* key) {
    int length = 0;
    return PMI2_KVS_Get(job, PMI2_ID_NULL, key, got, sizeof got, &length);
}

static void values(void) {
    for (int round = 0; round < 2; ++round) {
        CALL(PMI2_KVS_Put(text_of(rank), text_of(rank + round)));
        CALL(PMI2_KVS_Fence());
        for (int peer = 0; peer < size; ++peer) {
            CALL(get(NULL, text_of(peer)));
            REQUIRE(strcmp(got, text_of(peer + round)) == 0);
        }
    }
    REQUIRE(get(NULL, "absent") != PMI2_SUCCESS);
}

static void attributes(void) {
    int found = 0;
    int local[64];
    int count = 0;
    CALL(PMI2_Info_GetNodeAttrIntArray("localRanks", local, 64, &count, &found));
    REQUIRE(found);
    if (rank == local[count - 1]) CALL(PMI2_Info_PutNodeAttr("last", getenv("PMI_RANK")));
    CALL(PMI2_Info_GetNodeAttr("last", got, sizeof got, &found, 1));
    printf("rank %d: app %d, last %s", rank, application, found ? got : "none");
    const char* keys[] = {"universeSize", "PMI_process_mapping", "absent"};
    for (int i = 0; i < 3; ++i) {
        CALL(PMI2_Info_GetJobAttr(keys[i], got, sizeof got, &found));
        printf(" %s", found ? got : "none");
    }
    puts("");
}

static void wait_in_vain(void) {
    int found = 1;
    if (rank > 0) CALL(PMI2_Info_GetNodeAttr("absent", got, sizeof got, &found, 1));
    REQUIRE(rank == 0 || !found);
}

static void ring(void) {
    char right[PMI2_MAX_VALLEN];
    int place = -1;
    int places = 0;
    CALL(PMIX_Ring(text_of(rank), &place, &places, got, right, sizeof got));
    REQUIRE(place == rank && places == size);
    REQUIRE(strcmp(got, text_of((rank + size - 1) % size)) == 0);
    REQUIRE(strcmp(right, text_of((rank + 1) % size)) == 0);
}

static void names(void) {
    if (rank == 0) CALL(PMI2_Nameserv_publish("ocean", NULL, text_of(7)));
    CALL(PMI2_KVS_Fence());
    CALL(PMI2_Nameserv_lookup("ocean", NULL, got, sizeof got));
    REQUIRE(strcmp(got, text_of(7)) == 0);
    REQUIRE(PMI2_Nameserv_publish("ocean", NULL, "again") != PMI2_SUCCESS);
    CALL(PMI2_KVS_Fence());
    if (rank == 0) CALL(PMI2_Nameserv_unpublish("ocean", NULL));
    CALL(PMI2_KVS_Fence());
    REQUIRE(PMI2_Nameserv_lookup("ocean", NULL, got, sizeof got) != PMI2_SUCCESS);
}

static void abort_last(void) {
    if (rank == size - 1) PMI2_Abort(1, "out of; luck");
    PMI2_KVS_Fence();
}

static void spawn(void) {
    char job[PMI2_MAX_VALLEN];
    if (spawned) {
        CALL(get(NULL, "parent"));
        strcpy(job, got);
        CALL(PMI2_Job_Connect(job, NULL));
        CALL(get(job, "greeting"));
        printf("child %d of %d: %s\n", rank, size, got);
        REQUIRE(get(job, "absent") != PMI2_SUCCESS);
        CALL(PMI2_Job_Disconnect(job));
        REQUIRE(close(creat(rank == 0 ? "read-0" : "read-1", 0600)) == 0);
        return;
    }
    if (rank == size - 1) CALL(PMI2_KVS_Put("greeting", "hello"));
    CALL(PMI2_KVS_Fence());
    if (rank != 0) return;
    CALL(PMI2_Job_GetId(job, sizeof job));
    const struct MPID_Info preset = {.key = "parent", .value = job};
    int errors[2];
    CALL(PMI2_Job_Spawn(1, &program, (int[]){1}, (const char**[]){(const char*[]){"spawn"}}, (int[]){2}, NULL,
                        NULL, 1, (const struct MPID_Info*[]){&preset}, got, sizeof got, errors));
    REQUIRE(strcmp(got, job) != 0);
    // A node's values go when its ranks have ended.
    while (access("read-0", F_OK) != 0 || access("read-1", F_OK) != 0)
        usleep(10000);
}

int main(int argc, char** argv) {
    const struct {
        const char* name;
        void (*run)(void);
    } parts[] = {{"values", values},
                 {"attributes", attributes},
                 {"wait-in-vain", wait_in_vain},
                 {"ring", ring},
                 {"names", names},
                 {"abort", abort_last},
                 {"spawn", spawn},
                 {NULL}};
    REQUIRE(argc == 2);
    program = argv[0];
    int part = 0;
    while (parts[part].name != NULL && strcmp(parts[part].name, argv[1]) != 0)
        ++part;
    REQUIRE(parts[part].name != NULL);
    CALL(PMI2_Init(&spawned, &size, &rank, &application));
    parts[part].run();
    CALL(PMI2_Finalize());
    if (rank == 0 && !spawned) printf("ok size=%d\n", size);
    return 0;
}
