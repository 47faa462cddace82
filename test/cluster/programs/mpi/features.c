// One use of MPI that depends on the launcher. Rank 0 prints "ok size=N" if the results are right.
//
//   features split         MPI_COMM_TYPE_SHARED holds exactly the ranks with the same host name
//   features kill|leave    the last rank is killed, or exits without finalizing, while the others wait for it
//   features names         publish, look up, unpublish
//   features spawn         two programs, which are this one, in one MPI_Comm_spawn_multiple
//   features sessions      the odd ranks alone make a communicator, and then all do (MPI 4)
#include "require.h"

#include <mpi.h>

#include <signal.h>
#include <string.h>
#include <unistd.h>

static int rank, size;

static int count_ranks(MPI_Comm communicator) {
    int count = 1;
    MPI_Allreduce(MPI_IN_PLACE, &count, 1, MPI_INT, MPI_SUM, communicator);
    return count;
}

static void split(void) {
    char own[64] = "";
    gethostname(own, sizeof own - 1);
    char(*hosts)[sizeof own] = calloc(size, sizeof own);
    MPI_Allgather(own, sizeof own, MPI_CHAR, hosts, sizeof own, MPI_CHAR, MPI_COMM_WORLD);
    MPI_Comm shared;
    MPI_Group world;
    MPI_Group node;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &shared);
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Comm_group(shared, &node);
    for (int peer = 0, place = 0; peer < size; ++peer) {
        MPI_Group_translate_ranks(world, 1, &peer, node, &place);
        REQUIRE((place != MPI_UNDEFINED) == (strcmp(hosts[peer], own) == 0));
    }
    free(hosts);
}

static void names(void) {
    char port[MPI_MAX_PORT_NAME] = "";
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    if (rank == 0) REQUIRE(MPI_Publish_name("open sea", MPI_INFO_NULL, "harbour") == MPI_SUCCESS);
    MPI_Barrier(MPI_COMM_WORLD);
    REQUIRE(MPI_Lookup_name("open sea", MPI_INFO_NULL, port) == MPI_SUCCESS && strcmp(port, "harbour") == 0);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0) REQUIRE(MPI_Unpublish_name("open sea", MPI_INFO_NULL, port) == MPI_SUCCESS);
    MPI_Barrier(MPI_COMM_WORLD);
    REQUIRE(MPI_Lookup_name("open sea", MPI_INFO_NULL, port) != MPI_SUCCESS);
}

static void spawn(char** argv) {
    MPI_Comm others;
    MPI_Comm_get_parent(&others);
    const int is_child = others != MPI_COMM_NULL;
    if (is_child) {
        printf("child %d of %d: %s\n", rank, size, argv[2]);
    } else {
        char** arguments[] = {(char*[]){"spawn", "first one", NULL}, (char*[]){"spawn", "second", NULL}};
        MPI_Comm_spawn_multiple(2, (char*[]){argv[0], argv[0]}, arguments, (int[]){1, 2},
                                (MPI_Info[]){MPI_INFO_NULL, MPI_INFO_NULL}, 0, MPI_COMM_WORLD, &others,
                                MPI_ERRCODES_IGNORE);
    }
    int remote = 0;
    int counted = 0;
    MPI_Comm_remote_size(others, &remote);
    MPI_Allreduce(&(int){1}, &counted, 1, MPI_INT, MPI_SUM, others);
    REQUIRE(counted == remote && (is_child || remote == 3));
    MPI_Comm_disconnect(&others);
}

#if MPI_VERSION >= 4
static void join(MPI_Group group, const char* tag, int expected) {
    MPI_Comm communicator;
    MPI_Comm_create_from_group(group, tag, MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &communicator);
    REQUIRE(count_ranks(communicator) == expected);
    MPI_Comm_disconnect(&communicator);
}

static int sessions(void) {
    MPI_Session session;
    MPI_Group world;
    MPI_Group odd;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &world);
    MPI_Group_rank(world, &rank);
    MPI_Group_size(world, &size);
    MPI_Group_range_incl(world, 1, (int[][3]){{1, size - 1, 2}}, &odd);
    if (rank % 2 == 1) join(odd, "odd", size / 2);
    join(world, "all", size);
    MPI_Group_free(&odd);
    MPI_Group_free(&world);
    MPI_Session_finalize(&session);
    if (rank == 0) printf("ok size=%d\n", size);
    return 0;
}
#endif

int main(int argc, char** argv) {
    REQUIRE(argc > 1);
    const char* feature = argv[1];
#if MPI_VERSION >= 4
    if (strcmp(feature, "sessions") == 0) return sessions();
#endif
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    REQUIRE(count_ranks(MPI_COMM_WORLD) == size);
    if (strcmp(feature, "split") == 0) {
        split();
    } else if (strcmp(feature, "names") == 0) {
        names();
    } else if (strcmp(feature, "spawn") == 0) {
        spawn(argv);
    } else {
        REQUIRE(strcmp(feature, "kill") == 0 || strcmp(feature, "leave") == 0);
        if (rank == size - 1) _exit(strcmp(feature, "kill") == 0 ? raise(SIGKILL) : 0);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    if (rank == 0 && argc == 2) printf("ok size=%d\n", size);
    return 0;
}
