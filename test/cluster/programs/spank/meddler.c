// A site plugin that makes every step cyclic after Muster has placed it.
#include <slurm/spank.h>

#include <dlfcn.h>
#include <stdbool.h>
#include <stddef.h>

SPANK_PLUGIN(meddler, 1)

int slurm_spank_init_post_opt(spank_t spank, int count, char** arguments) {
    (void)spank, (void)count, (void)arguments;
    if (spank_context() != S_CTX_LOCAL) return 0;
    void* srun = dlopen(NULL, RTLD_LAZY);
    int (*process)(void*, int, const char*, bool, bool) = dlsym(srun, "slurm_process_option");
    return process(dlsym(srun, "opt"), 'm', "cyclic", false, false);
}
