#pragma once

#include <muster/base/environment.hpp>
#include <muster/base/error.hpp>
#include <muster/base/site.hpp>
#include <muster/step/ids.hpp>

#include <span>

// spank.h declares the hooks outside its own extern "C".
#pragma GCC visibility push(default)
extern "C" {
#include <slurm/spank.h>
}
#pragma GCC visibility pop

// What the plugin asks of Slurm through its public interface.
namespace muster::plugin {

template <class T, class... Arguments>
T spank_item(spank_t spank, spank_item_t item, Arguments... arguments) {
    T value{};
    if (const auto result = spank_get_item(spank, item, arguments..., &value); result != ESPANK_SUCCESS)
        throw Error("Slurm does not give item {}: {}", number(item), spank_strerror(result));
    return value;
}

/// The command that srun is about to launch.
inline std::span<char*> command_of(spank_t spank) {
    int count = 0;
    char** words = spank_item<char**>(spank, S_JOB_ARGV, &count);
    return {words, static_cast<std::size_t>(count)};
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

/// One request to slurmctld. `part` selects a component of a heterogeneous step within one job. Throws Error.
Component load_component(std::uint32_t job, std::uint32_t step,
                         std::optional<std::uint32_t> part = std::nullopt);

} // namespace muster::plugin
