#pragma once

#include <muster/base/environment.hpp>
#include <muster/base/error.hpp>
#include <muster/base/site.hpp>
#include <muster/step/ids.hpp>

// spank.h declares the hooks outside its own extern "C".
#pragma GCC visibility push(default)
extern "C" {
#include <slurm/spank.h>
}
#pragma GCC visibility pop

// What the plugin asks of Slurm. Differences between Slurm's releases stay in slurm.cpp.
namespace muster::plugin {

template <class T, class... Arguments>
T spank_item(spank_t spank, spank_item_t item, Arguments... arguments) {
    T value{};
    if (const auto result = spank_get_item(spank, item, arguments..., &value); result != ESPANK_SUCCESS)
        throw Error("Slurm does not give item {}: {}", number(item), spank_strerror(result));
    return value;
}

/// Whether this is a step that srun launched, as opposed to the batch, extern or interactive step.
bool is_launched_step(std::uint32_t step);

/// slurm.conf's MpiDefault, SrunPortRange, ClusterName and KillWait.
std::string default_mpi_type();
std::optional<PortRange> srun_port_range();
std::string cluster_name();
std::uint32_t kill_wait_seconds();

/// One component of a step. Its tasks count from 0.
struct Component {
    std::string nodes;
    std::vector<NodeIndex> node_of_task;
};

/// One request to slurmctld. `part` selects a component of a heterogeneous step within one job.
std::optional<Component> load_component(std::uint32_t job, std::uint32_t step,
                                        std::optional<std::uint32_t> part = std::nullopt);

} // namespace muster::plugin
