// The hooks that Slurm calls. Each goes to the code for its context, behind an exception barrier.
#include "slurm/slurm_api.hpp"
#include "srun/launch.hpp"
#include "srun/options.hpp"
#include "stepd/hardware_helpers.hpp"
#include "stepd/slurm_topology.hpp"
#include "stepd/step_hooks.hpp"

#include <muster/base/descriptor.hpp>

#include <unistd.h>

using namespace muster;
using namespace muster::plugin;

#pragma GCC visibility push(default)
extern "C" {
extern const char plugin_name[];
extern const char plugin_type[];
extern const unsigned plugin_version;
extern const unsigned spank_plugin_version;
SPANK_PLUGIN(muster, 1)
}
#pragma GCC visibility pop

namespace {

// Slurm ignores a hook's result if plugstack.conf says "optional", and would start the tasks without
// Muster. So the user's processes exit on failure. Root's only log it: failing could drain the node, and
// the tasks then refuse to start.
enum class OnFailure { exit_command, exit_task, log };

template <class Hook>
int guarded(OnFailure reaction, Hook hook) noexcept {
    try {
        hook();
    } catch (const std::exception& error) {
        if (reaction == OnFailure::log) {
            slurm_error("muster: %s", error.what());
            return 0;
        }
        say(error.what());
        if (reaction == OnFailure::exit_task) _exit(1);
        std::exit(1);
    }
    return 0;
}

bool in(spank_context_t context) {
    return spank_context() == context;
}

} // namespace

int slurm_spank_init(spank_t spank, int count, char** arguments) {
    if (in(S_CTX_REMOTE)) return guarded(OnFailure::log, [&] { register_remote_options(spank); });
    if (in(S_CTX_SLURMD))
        return guarded(OnFailure::log, [&] { start_topology_recorder({arguments, arguments + count}); });
    if (in(S_CTX_ALLOCATOR))
        return guarded(OnFailure::exit_command, [&] {
            take_inherited_options(); // They are another job's.
            register_options(spank);
        });
    if (in(S_CTX_LOCAL))
        return guarded(OnFailure::exit_command, [&] { srun_starts(spank, {arguments, arguments + count}); });
    return 0;
}

int slurm_spank_init_post_opt(spank_t spank, int count, char** arguments) {
    if (in(S_CTX_REMOTE))
        return guarded(OnFailure::log, [&] { step_starts(spank, {arguments, arguments + count}); });
    if (in(S_CTX_ALLOCATOR)) return guarded(OnFailure::exit_command, [&] { pass_options_to_job(spank); });
    return in(S_CTX_LOCAL) ? guarded(OnFailure::exit_command, srun_has_read_component) : 0;
}

int slurm_spank_local_user_init(spank_t spank, int /*count*/, char** /*arguments*/) {
    return guarded(OnFailure::exit_command, [&] { srun_has_step(spank); });
}

int slurm_spank_user_init(spank_t /*spank*/, int /*count*/, char** /*arguments*/) {
    return guarded(OnFailure::log, restore_hwloc_plugins);
}

int slurm_spank_task_init(spank_t spank, int count, char** arguments) {
    return guarded(OnFailure::exit_task, [&] {
        brief_probe(spank, {arguments, arguments + count});
        task_starts(spank);
    });
}

int slurm_spank_task_exit(spank_t spank, int /*count*/, char** /*arguments*/) {
    return guarded(OnFailure::log, [&] { task_has_ended(spank); });
}

int slurm_spank_exit(spank_t /*spank*/, int /*count*/, char** /*arguments*/) {
    return in(S_CTX_REMOTE) ? guarded(OnFailure::log, step_ends) : 0;
}

// slurmstepd skips the exit hook if another plugin has failed the launch early.
__attribute__((destructor)) static void process_exits() {
    guarded(OnFailure::log, step_ends);
}
