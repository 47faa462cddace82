// Is linked into every MPI program. Open MPI 4.1 hands an event from MPI_Init to a thread of its own. If a
// busy machine does not run that thread before MPI_Finalize unloads the handler, the rank crashes, under any
// launcher.
#include <mpi.h>

#include <glob.h>
#include <stdio.h>
#include <unistd.h>

#if OMPI_MAJOR_VERSION == 4

static int running_threads(void) {
    glob_t threads;
    int running = 0;
    if (glob("/proc/self/task/*/stat", 0, NULL, &threads) != 0) return 0;
    for (size_t i = 0; i < threads.gl_pathc; ++i) {
        FILE* file = fopen(threads.gl_pathv[i], "r");
        if (!file) continue;
        char state = 0;
        running += fscanf(file, "%*s (%*[^)]) %c", &state) == 1 && state == 'R';
        fclose(file);
    }
    globfree(&threads);
    return running;
}

int MPI_Finalize(void) {
    for (int tries = 0; tries < 1000 && running_threads() > 1; ++tries)
        usleep(1000);
    return PMPI_Finalize();
}

#endif
