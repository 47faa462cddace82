// A SPANK plugin that fails one hook on one node. Its arguments are the hook's name and the node's.
#include <slurm/spank.h>

#include <signal.h>
#include <string.h>
#include <unistd.h>

SPANK_PLUGIN(saboteur, 1)

static int is_chosen(spank_t spank, const char* hook, char** arguments) {
    char host[256] = "";
    gethostname(host, sizeof host - 1);
    return spank_remote(spank) == 1 && strcmp(arguments[0], hook) == 0 && strcmp(arguments[1], host) == 0;
}

#define FAIL_IN(hook)                                                                                        \
    int slurm_spank_##hook(spank_t spank, int count, char** arguments) {                                     \
        return count == 2 && is_chosen(spank, #hook, arguments) ? -1 : 0;                                    \
    }

FAIL_IN(init)
FAIL_IN(init_post_opt)
FAIL_IN(user_init)
FAIL_IN(task_post_fork)
FAIL_IN(task_init_privileged)

/// Also has the pseudo-hook "first_task", which kills only the node's task 0.
int slurm_spank_task_init(spank_t spank, int count, char** arguments) {
    int task = 0;
    spank_get_item(spank, S_TASK_ID, &task);
    if (count == 2 && task == 0 && is_chosen(spank, "first_task", arguments)) raise(SIGKILL);
    return count == 2 && is_chosen(spank, "task_init", arguments) ? -1 : 0;
}
