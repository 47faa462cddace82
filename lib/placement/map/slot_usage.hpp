#pragma once

#include "host_selection.hpp"

#include <muster/request/request.hpp>

#include <map>

namespace muster {

/// Counts the slots while a request's programs are placed one after another.
class SlotUsage {
public:
    /// Both must outlive this.
    SlotUsage(const Request& request, const Allocation& allocation);

    /// The nodes that `program` may use, with the slots that are still free. Throws Error.
    Selection available(const Program& program);
    /// The nodes of the next ranks of the rank file, which must be among `selection`. Throws Error.
    std::vector<NodeIndex> ranked_nodes(const Selection& selection, const Program& program,
                                        std::uint32_t first, std::uint32_t count);
    /// Charges a program's ranks to its list and to the allocation.
    void take(const Program& program, std::span<const NodeIndex> node_of_rank);

    /// How many more ranks fit in the CPUs that are allocated on a node.
    [[nodiscard]] std::uint32_t free_slots(const Program& program, NodeIndex node) const;
    /// The option or file that chose a program's nodes, for messages.
    [[nodiscard]] std::string source_of(const Program& program) const;

private:
    using ListKey = std::pair<const HostSpec*, const HostSpec*>;
    struct List {
        Selection selection;
        std::unordered_map<NodeIndex, std::uint32_t> taken;
    };

    [[nodiscard]] std::uint32_t slots_in(const Program& program, std::uint32_t cpus) const;
    Selection whole_allocation(const Program& program);
    Selection select(const Program& program);
    void keep_node_count(Selection& selection, const Program& program) const;

    const Request& request_;
    NodeFinder finder_;
    std::vector<std::uint32_t> taken_; ///< For each node, by running steps and earlier programs.
    std::map<ListKey, List> lists_;
};

} // namespace muster
