// An MPI plugin that gives Slurm the name "muster", for --mpi=muster and MpiDefault=muster. The SPANK
// plugin does the work. slurmd and slurmctld load this too, and die if one of these functions is missing.
#include <muster/base/descriptor_table.h>

#include <slurm/slurm.h>
#include <slurm/slurm_version.h>
#include <slurm/spank.h>

#include <dlfcn.h>
#include <stdbool.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"

const char plugin_name[] = "Muster";
const char plugin_type[] = "mpi/muster";
const uint32_t plugin_version = SLURM_VERSION_NUMBER;
const uint32_t plugin_id = 0x4d555354; // "MUST"; any number that Slurm's own plugins do not use

// slurmstepd opens six descriptors for each task. It loads this before it starts its threads, and the SPANK
// plugin only afterwards.
__attribute__((constructor)) static void make_room_for_tasks(void) {
    reserve_descriptors_if_free(4096);
}

// Without the SPANK plugin, every task would run as a world of its own.
static bool spank_plugin_is_loaded(const char* where) {
    void* plugin = dlopen("muster.so", RTLD_LAZY | RTLD_NOLOAD);
    if (plugin != NULL) return dlclose(plugin) == 0;
    slurm_error("muster: --mpi=muster needs muster.so in plugstack.conf, and %s has not loaded it", where);
    return false;
}

void* mpi_p_client_prelaunch(const void* step, char*** environment) {
    static char state; // Null would mean failure.
    return spank_plugin_is_loaded("srun") ? &state : NULL;
}

int mpi_p_slurmstepd_task(const void* task, char*** environment) {
    return spank_plugin_is_loaded("this node") ? SLURM_SUCCESS : SLURM_ERROR;
}

int mpi_p_client_fini(void* state) {
    return SLURM_SUCCESS;
}

int mpi_p_slurmstepd_prefork(const void* step, char*** environment) {
    return SLURM_SUCCESS;
}

void mpi_p_conf_options(void** options, const int* count) {}

void mpi_p_conf_set(void* table) {}

void* mpi_p_conf_get(void) {
    return NULL;
}

void* mpi_p_conf_get_printable(void) {
    return NULL;
}
