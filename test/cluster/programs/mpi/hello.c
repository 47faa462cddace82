// Rank 0 gathers and prints a line for every rank: its application, node, fabric coordinates and key.
// With an argument it prints only "ok size=N" and when all had joined.
#include "clock.h"

#include <mpi.h>

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { line_size = 256 };

static const char* variable(const char* name) {
    const char* value = getenv(name);
    return value ? value : "none";
}

static void describe(char* line, int rank, int size) {
    char node[64] = "";
    gethostname(node, sizeof node - 1);
    int* application = NULL;
    int known = 0;
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_APPNUM, (void*)&application, &known);
    snprintf(line, line_size, "rank %d of %d  app %d  node %s  coordinates %s  key %s", rank, size,
             known ? *application : -1, node, variable("MUSTER_FABRIC_COORD"),
             variable("OMPI_MCA_orte_precondition_transports"));
}

int main(int argc, char** argv) {
    MPI_Init(&argc, &argv);
    int rank = 0;
    int size = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);

    int sum = 0;
    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (sum != size * (size - 1) / 2) MPI_Abort(MPI_COMM_WORLD, 3);

    if (argc > 1) {
        if (rank == 0) printf("ok size=%d at=%.1f\n", size, now_ms());
    } else {
        char own[line_size] = "";
        char(*all)[line_size] = calloc(size, line_size);
        describe(own, rank, size);
        MPI_Gather(own, line_size, MPI_CHAR, all, line_size, MPI_CHAR, 0, MPI_COMM_WORLD);
        for (int i = 0; rank == 0 && i < size; ++i)
            puts(all[i]);
        free(all);
    }
    MPI_Finalize();
    return 0;
}
