#pragma once

#include "node_finder.hpp"

namespace muster {

struct HostSlots {
    NodeIndex node{};
    std::uint32_t slots = 0;
    std::uint32_t ceiling = 0;           ///< What it can take when the list is a plain filter.
    std::uint32_t max_slots = max_ranks; ///< What it can take when oversubscribed.
    bool implicit = false;               ///< The slots are "all that it has", not a number from the user.
};

/// The nodes that an application may use, each once, in order.
struct Selection {
    struct Run {
        NodeIndex node{};
        std::uint32_t length = 0;
    };

    std::vector<HostSlots> hosts;
    std::vector<Run> sequence; ///< The entries as written, for --map-by=seq.
    bool counted = false;      ///< Some entry has a count, so the list is no plain filter.
    bool named = false;        ///< Some entry names nodes, and does not only exclude them.
};

/// What a list is judged against.
struct SelectionRules {
    const Selection& pool; ///< The nodes that it may name, and how many slots "all" is on each.
    std::string pool_name; ///< The option or file that left the other nodes out of the pool.
    /// The most slots that a list may give a node.
    std::function<std::uint32_t(NodeIndex)> limit;
    /// Whether an earlier application runs there.
    std::function<bool(NodeIndex)> in_use;
    bool waits_for_steps = false; ///< So that a busy node will be empty when the step starts.
};

/// Throws Error, naming the entry at fault.
Selection select_hosts(const HostSpec& spec, const SelectionRules& rules, NodeFinder& finder);

} // namespace muster
