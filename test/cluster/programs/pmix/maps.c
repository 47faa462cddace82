// Each rank prints its rank, then the job's node map and process map as PMIx resolves them: "n1=0,2 n2=1".
#include "client.h"

int main(void) {
    start();
    char* nodes = NULL;
    check(PMIx_Resolve_nodes(me.nspace, &nodes), "resolve nodes");
    printf("%u", me.rank);
    for (const char* node = strsep(&nodes, ","); node; node = strsep(&nodes, ",")) {
        pmix_proc_t* procs = NULL;
        size_t count = 0;
        check(PMIx_Resolve_peers(node, me.nspace, &procs, &count), "resolve peers");
        printf(" %s", node);
        for (size_t i = 0; i < count; ++i)
            printf("%c%u", i == 0 ? '=' : ',', procs[i].rank);
    }
    printf("\n");
    finish();
    return 0;
}
