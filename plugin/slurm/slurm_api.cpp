#include "slurm_api.hpp"

#include <slurm/slurm.h>

#include <memory>

// srun has read slurm.conf into this. Its type is public, and asking slurmctld for the same would cost
// every step a request.
extern "C" __attribute__((visibility("default"))) slurm_conf_t slurm_conf;

namespace muster::plugin {

bool is_launched_step(std::uint32_t step) {
    return step <= SLURM_MAX_NORMAL_STEP_ID;
}

std::string default_mpi_type() {
    return slurm_conf.mpi_default != nullptr ? slurm_conf.mpi_default : "none";
}

std::optional<PortRange> srun_port_range() {
    return port_range_of(slurm_conf.srun_port_range);
}

std::string cluster_name() {
    return slurm_conf.cluster_name != nullptr ? slurm_conf.cluster_name : "";
}

std::uint32_t kill_wait_seconds() {
    return slurm_conf.kill_wait;
}

Component load_component(std::uint32_t job, std::uint32_t step, std::optional<std::uint32_t> part) {
    slurm_step_id_t id{}; // Its members differ in number and order between releases.
    id.job_id = job;
    id.step_id = step;
    id.step_het_comp = part.value_or(NO_VAL);
    const std::unique_ptr<slurm_step_layout_t, void (*)(slurm_step_layout_t*)> layout(
        slurm_job_step_layout_get(&id), slurm_job_step_layout_free);
    if (!layout && (errno == ESLURM_INVALID_JOB_ID || errno == ESLURM_ALREADY_DONE))
        throw Error("slurmctld does not know all of step {}.{}", job, step);
    if (!layout) throw Error("cannot get the layout of step {}.{}: {}", job, step, slurm_strerror(errno));

    Component component{layout->node_list, std::vector<NodeIndex>(layout->task_cnt)};
    for (std::uint32_t node = 0; node < layout->node_cnt; ++node)
        for (const std::uint32_t task : std::span(layout->tids[node], layout->tasks[node]))
            component.node_of_task.at(task) = NodeIndex{node};
    return component;
}

} // namespace muster::plugin
