#include "mpich.hpp"

#include <muster/base/format.hpp>

namespace muster::shim::pmi {
namespace {

/// The 32-bit FNV-1a hash.
std::uint32_t world_id(std::string_view space_name) {
    std::uint32_t hash = 2166136261U;
    for (const unsigned char character : space_name)
        hash = (hash ^ character) * 16777619U;
    return hash;
}

/// MPICH numbers the nodes in the order of their lowest ranks.
std::uint32_t mpich_node_id(const RankMap& map, NodeIndex own) {
    std::vector<bool> seen(map.node_count());
    std::uint32_t earlier = 0;
    for (const RankMap::Block& block : map.blocks())
        for (std::uint32_t node = block.first_node; node < block.first_node + block.nodes; ++node) {
            if (node == number(own)) return earlier;
            if (!seen[node]) ++earlier;
            seen[node] = true;
        }
    return earlier;
}

} // namespace

void choose_protocol_for_mpich(const Environment& of_step, Environment& variables) {
    for (const char* name : {"MPIR_CVAR_PMI_VERSION", "MPICH_PMI_VERSION"})
        if (lookup(of_step, name).value_or("auto") != "auto") return;
    // A build that lacks PMI-1 takes this to mean whichever protocol it has.
    variables["MPIR_CVAR_PMI_VERSION"] = "1";
}

void remove_mpich_memory_at_end(const NodeContext& context, CleanupList& cleanup) {
    const StepDescription& step = context.plan.step;
    const std::string suffix = formatted("{:x}_{}", world_id(namespace_of(context.plan, step.number)),
                                         mpich_node_id(step.layout.ranks, context.node));
    cleanup.add(CleanupList::Rule::file, "/dev/shm/mpich_shm_" + suffix);
    cleanup.add(CleanupList::Rule::file, "/dev/shm/mpich_vci_" + suffix);
}

} // namespace muster::shim::pmi
