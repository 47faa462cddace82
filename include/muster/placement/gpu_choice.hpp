#pragma once

#include <muster/hardware/cpu_set.hpp>
#include <muster/request/step_shape.hpp>

#include <span>

namespace muster {

/// For each task, the positions in `gpus` of those that `rule` gives it, in ascending order. `gpus` has the
/// CPUs near each GPU. A task gets a far GPU only if no near one is left for it. Unless `most` is 0,
/// the tasks share no more GPUs than that. Throws Error if there are
/// too few.
std::vector<std::vector<std::uint32_t>> choose_gpus(const GpuRule& rule, std::span<const CpuSet> gpus,
                                                    std::span<const CpuSet> masks, std::uint32_t most);

} // namespace muster
