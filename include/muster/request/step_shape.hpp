#pragma once

#include <muster/base/environment.hpp>
#include <muster/step/slurm_facts.hpp>

namespace muster {

/// How srun's options share GPUs among a node's tasks.
struct GpuRule {
    enum class Kind : std::uint8_t {
        none,     ///< Nothing that depends on the tasks' CPUs.
        closest,  ///< Every GPU that is near the task.
        single,   ///< One near GPU, which takes `count` tasks before the next does.
        per_task, ///< `count` GPUs of its own.
        per_gpu,  ///< One GPU, which has at most `count` tasks.
    };

    Kind kind = Kind::none;
    std::uint32_t count = 1;
    std::string option; ///< As written, for messages.
};

/// srun's own options that bear on placement.
struct StepShape {
    std::optional<std::uint32_t> ranks;          ///< -n
    std::optional<std::uint32_t> ranks_per_node; ///< --ntasks-per-node
    std::uint32_t min_nodes = 0;                 ///< -N; 0 if not given.
    std::uint32_t max_nodes = 0;
    std::uint32_t cpus_per_task = 1;      ///< -c
    bool cpus_per_task_inherited = false; ///< From the job, so that PE= overrides it.
    bool slurm_has_cpus_per_task = false; ///< Some releases do not take the job's. It implies --exact.
    std::uint32_t threads_per_core = 0;   ///< Also from --hint. 0: all.
    bool exact = false;                   ///< Also from --exclusive.
    bool overcommit = false;
    bool overlap = false;
    std::string nodelist;     ///< -w
    std::string exclude;      ///< -x
    std::string distribution; ///< -m, without its Pack or NoPack.
    bool pack = false;
    std::string cpu_bind; ///< --cpu-bind, if it chooses CPUs.
    bool unbound = false; ///< --cpu-bind=none
    bool verbose_binding = false;

    /// The node of each rank, from -m arbitrary or SLURM_HOSTFILE, and which of those gave it.
    std::string sequence;
    std::string sequence_source;
    /// Why the step cannot be placed, if an option lays it out in a way that only Slurm knows.
    std::string own_layout;

    std::uint32_t gpus = 0; ///< These two only from srun's own line, the second also from --gres.
    std::uint32_t gpus_per_node = 0;
    std::uint32_t gpus_per_task = 0;
    std::uint32_t tasks_per_gpu = 0;
    std::string gpu_type; ///< Such as "a100". Empty: any.
    GpuRule gpu_rule;
    std::string follows_mask;  ///< An option that only Slurm can derive from the tasks' masks.
    bool local_memory = false; ///< --mem-bind=local
    std::uint64_t megabytes_per_cpu = 0;
    std::uint64_t megabytes_per_gpu = 0;

    /// Whether the number of tasks and that of GPUs go together.
    [[nodiscard]] bool counts_gpus() const { return gpus_per_task + tasks_per_gpu != 0; }
    /// Whether any option's result depends on the tasks' masks.
    [[nodiscard]] bool needs_masks() const {
        return gpu_rule.kind != GpuRule::Kind::none || !follows_mask.empty();
    }
};

/// Throws Error for a value that is no count.
StepShape step_shape(const SrunSettings& settings, const Environment& environment);

} // namespace muster
