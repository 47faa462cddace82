// A collective is a barrier, whatever has timed out before it. Rank 0 prints "ok size=N".
//
//   timeouts fence|connect|group LATE_RANK
//
// The ranks must share their working directory: a file there tells them who has reached a collective.
#include "client.h"

#include <fcntl.h>
#include <unistd.h>

static const char* kind;

static pmix_status_t meet(const char* name, int seconds) {
    const pmix_proc_t all = peer(PMIX_RANK_WILDCARD);
    const pmix_info_t limit = {PMIX_TIMEOUT, .value = {.type = PMIX_INT, .data.integer = seconds}};
    if (strcmp(kind, "fence") == 0) return PMIx_Fence(&all, 1, &limit, 1);
    if (strcmp(kind, "connect") == 0) return PMIx_Connect(&all, 1, &limit, 1);
    pmix_info_t* results = NULL;
    size_t count = 0;
    const pmix_status_t status = PMIx_Group_construct(name, &all, 1, &limit, 1, &results, &count);
    return status == PMIX_SUCCESS ? PMIx_Group_destruct(name, NULL, 0) : status;
}

static void meet_with_last(const char* name, pmix_rank_t last) {
    if (me.rank == last) {
        usleep(300000);
        close(creat(name, 0600));
    }
    check(meet(name, 0), name);
    require(access(name, F_OK) == 0, "a collective waits for its last member");
}

int main(int argc, char** argv) {
    require(argc == 3, "the arguments are a kind and a rank");
    kind = argv[1];
    const pmix_rank_t late = strtoul(argv[2], NULL, 10);
    start();
    const pmix_rank_t other = (late + 1) % job_size;
    fence(false);
    // The late rank comes only when all others have given up, and must then wait for their next calls.
    if (me.rank != late)
        require(meet("second", 1) == PMIX_ERR_TIMEOUT, "a collective without a member times out");
    const pmix_proc_t all = peer(PMIX_RANK_WILDCARD);
    check(strcmp(kind, "fence") == 0 ? PMIx_Connect(&all, 1, NULL, 0) : PMIx_Fence(NULL, 0, NULL, 0),
          "another kind");
    meet_with_last("second", other);
    meet_with_last("third", late);
    meet_with_last("fourth", other);
    finish();
    if (me.rank == 0) printf("ok size=%u\n", job_size);
    return 0;
}
