#pragma once

#include "slurm/slurm_api.hpp"

#include <map>

// Muster's options of srun, sbatch and salloc, and how they travel through Slurm.
namespace muster::plugin {

/// Values by option name, without the dashes. A switch has an empty value.
using Options = std::map<std::string, std::string>;

/// Told the name of each option as srun reads it.
using OptionListener = void (*)(const std::string& name);

void register_options(spank_t spank, OptionListener listener = nullptr);
/// In srun: has the listener called with no name, between srun's environment and its command line.
void listen_before_command_line();
/// What the command line has given so far. Repeats of --host are joined; otherwise the last one counts.
const Options& given_options();

/// In sbatch and salloc: makes the options the defaults of the job's sruns.
void pass_options_to_job(spank_t spank);
/// Before a command reads its options: removes those defaults from its environment. Slurm would mix them up
/// with its own options, and pass them on to the tasks or to a new job.
Options take_inherited_options();
/// In srun: makes `options` the defaults of the sruns that its tasks run.
void pass_options_to_sruns(const Options& options);

/// In place of a launch message: the step is refused, and srun has said why.
constexpr std::string_view refused_plan = "refused";

/// In srun: adds the plan to the launch request. It reaches every component whatever --export says, and
/// enters no environment.
void send_plan(spank_t spank, const std::string& launch_message);
/// In slurmstepd, which complains of options that it gets but does not know.
void register_remote_options(spank_t spank);
/// In slurmstepd. Nothing if the step does not use Muster.
std::optional<std::string> received_plan();

} // namespace muster::plugin
