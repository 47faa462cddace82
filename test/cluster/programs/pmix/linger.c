// Initializes, reads what an MPI library cannot do without, prints the job's size, and finalizes at the end
// of its input.
#include "client.h"

int main(void) {
    start();
    get(me.rank, PMIX_LOCAL_RANK, NULL);
    get(PMIX_RANK_WILDCARD, PMIX_LOCAL_PEERS, NULL);
    printf("%u\n", job_size);
    fflush(stdout);
    while (getchar() != EOF) {
    }
    finish();
    return 0;
}
