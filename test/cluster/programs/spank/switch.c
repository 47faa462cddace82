// Another site plugin, with a switch of its own.
#include <slurm/spank.h>

#include <stddef.h>

SPANK_PLUGIN(tiny, 1)

struct spank_option spank_options[] = {{"tiny-switch", NULL, "Does nothing", 0, 0, NULL},
                                       SPANK_OPTIONS_TABLE_END};

// Slurm loads no plugin that has no hook.
int slurm_spank_init(spank_t spank, int count, char** arguments) {
    (void)spank, (void)count, (void)arguments;
    return 0;
}
