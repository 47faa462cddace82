// abort RANK CODE: that rank calls MPI_Abort, while the others wait for it in a barrier.
#include <mpi.h>

#include <stdlib.h>

int main(int argc, char** argv) {
    MPI_Init(&argc, &argv);
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == strtol(argv[1], NULL, 10)) MPI_Abort(MPI_COMM_WORLD, (int)strtol(argv[2], NULL, 10));
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    return 0;
}
