// The name service, and MPI_Comm_connect and accept.
//
//   ports server [CLIENTS]   publishes a port, and accepts so many clients in turn
//   ports client [kill]      waits for the name and connects; with "kill", its last rank dies while connected
//   ports halves             one step, whose lower half is the server
//   ports absent             looks the name up once, and says whether it is there
//   ports publish            publishes the name, and ends without withdrawing it
#include <mpi.h>

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char* const name = "the-service";

static int has_name(char* port) {
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    const int result = MPI_Lookup_name(name, MPI_INFO_NULL, port);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL);
    return result == MPI_SUCCESS;
}

static void converse(MPI_Comm other, int rank, const char* role) {
    int peers = 0;
    int sum = 0;
    MPI_Comm_remote_size(other, &peers);
    MPI_Allreduce(&(int){rank + 1}, &sum, 1, MPI_INT, MPI_SUM, other);
    if (sum != peers * (peers + 1) / 2) MPI_Abort(MPI_COMM_WORLD, 3);
    MPI_Comm_disconnect(&other);
    if (rank == 0) printf("%s met %d key %s\n", role, peers, getenv("FI_OPX_UUID"));
    fflush(stdout);
}

int main(int argc, char** argv) {
    MPI_Init(&argc, &argv);
    int rank = 0;
    int size = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    const char* role = strcmp(argv[1], "halves") != 0 ? argv[1] : rank < size / 2 ? "server" : "client";
    MPI_Comm side;
    MPI_Comm other;
    MPI_Comm_split(MPI_COMM_WORLD, role[0], rank, &side);
    MPI_Comm_rank(side, &rank);

    char port[MPI_MAX_PORT_NAME] = "";
    if (strcmp(role, "absent") == 0) {
        puts(has_name(port) ? "present" : "absent");
    } else if (strcmp(role, "client") == 0) {
        while (rank == 0 && !has_name(port))
            usleep(20000);
        MPI_Comm_connect(port, MPI_INFO_NULL, 0, side, &other);
        if (argc > 2 && rank == size - 1) raise(SIGKILL);
        converse(other, rank, role);
    } else {
        if (rank == 0) MPI_Open_port(MPI_INFO_NULL, port);
        if (rank == 0) MPI_Publish_name(name, MPI_INFO_NULL, port);
        if (rank == 0) fclose(fopen("published", "w"));
        for (long left = argc > 2 ? strtol(argv[2], NULL, 10) : strcmp(role, "server") == 0; left > 0;
             --left) {
            MPI_Comm_accept(port, MPI_INFO_NULL, 0, side, &other);
            converse(other, rank, role);
        }
        if (rank == 0 && strcmp(role, "server") == 0) MPI_Unpublish_name(name, MPI_INFO_NULL, port);
    }
    MPI_Comm_free(&side);
    MPI_Finalize();
    return 0;
}
