#pragma once

#include "node_classes.hpp"

namespace muster {

/// Replaces --ntasks-per-gpu, with which Slurm would raise the number of tasks to fill the step's GPUs.
void spell_out_tasks_per_gpu(StepDraft& draft);

/// Says whether the step's GPU rule is now met. If not, Slurm has to derive the GPUs from the masks. Throws
/// Error if no one list fits all nodes.
bool give_gpus(StepDraft& draft, const std::vector<NodeClass>& classes, bool has_masks);

} // namespace muster
