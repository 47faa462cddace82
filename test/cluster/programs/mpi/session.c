// MPI Sessions without MPI_Init: a communicator for mpi://WORLD, and then, at once, one for its even ranks
// and one for its odd ranks. Each is checked with an all-reduce, and its first rank prints its name and size.
#include <mpi.h>

#include <stdio.h>

#if MPI_VERSION >= 4 || OMPI_MAJOR_VERSION >= 5

static MPI_Comm use_group(MPI_Group group, const char* name) {
    MPI_Comm comm;
    MPI_Comm_create_from_group(group, name, MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    int rank = 0;
    int size = 0;
    int sum = 0;
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &size);
    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, comm);
    if (sum != size * (size - 1) / 2) MPI_Abort(comm, 3);
    if (rank == 0) printf("%s has %d\n", name, size);
    return comm;
}

int main(void) {
    MPI_Session session;
    MPI_Group world;
    MPI_Group half;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &world);
    MPI_Comm all = use_group(world, "world");
    int rank = 0;
    int size = 0;
    MPI_Group_rank(world, &rank);
    MPI_Group_size(world, &size);
    MPI_Group_range_incl(world, 1, (int[][3]){{rank % 2, size - 1, 2}}, &half);
    MPI_Comm some = use_group(half, rank % 2 ? "odd" : "even");
    MPI_Comm_disconnect(&some);
    // Open MPI answers a communicator's first message, and under any launcher dies if the sender has left.
    MPI_Barrier(all);
    MPI_Comm_disconnect(&all);
    MPI_Group_free(&half);
    MPI_Group_free(&world);
    MPI_Session_finalize(&session);
    return 0;
}

#else

int main(void) {
    fputs("this MPI library has no sessions\n", stderr);
    return 2;
}

#endif
