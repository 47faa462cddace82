// Makes a ring with reordering allowed, which is where Open MPI looks at the node's topology.
#include <mpi.h>

#include <stdio.h>

int main(int argc, char** argv) {
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    const int one = 1, next = (rank + 1) % size;
    MPI_Comm ring;
    MPI_Dist_graph_create(MPI_COMM_WORLD, 1, &rank, &one, &next, &one, MPI_INFO_NULL, 1, &ring);
    MPI_Comm_size(ring, &size);
    if (rank == 0) printf("ring of %d\n", size);
    MPI_Comm_free(&ring);
    return MPI_Finalize();
}
