#pragma once

#include "step_draft.hpp"

#include <muster/base/text.hpp>

// Slurm takes one list of masks, and one of GPUs, for all nodes: local task i gets entry i.
namespace muster {

/// Nodes that are bound alike, and hold the same GPUs.
struct NodeClass {
    const AllocatedNode* node = nullptr; ///< One of them.
    const Hardware* hardware = nullptr;
    std::vector<CpuSet> masks;
};

/// Those of the step's nodes. With `for_any_nodes`, the hardware of the job's other nodes is asked for too.
std::vector<NodeClass> classes_of(const StepDraft& draft, const HardwareSource& source, bool for_any_nodes);

/// The list of which each class's own is the beginning, if there is one.
template <class Entries>
std::optional<std::string> common_list(const std::vector<NodeClass>& classes, Entries entries_of) {
    std::vector<std::string> longest;
    for (const NodeClass& nodes : classes) {
        std::vector<std::string> own = entries_of(nodes);
        if (own.size() > longest.size()) own.swap(longest);
        if (!std::equal(own.begin(), own.end(), longest.begin())) return std::nullopt;
    }
    return join(longest, ",");
}

/// Such as "0x105". `bits` is not empty.
std::string hexadecimal_mask(const std::vector<unsigned>& bits);

} // namespace muster
