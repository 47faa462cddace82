#pragma once

#include <muster/placement/allocation.hpp>
#include <muster/request/host_spec.hpp>

#include <span>
#include <unordered_map>

namespace muster {

/// Turns what users call nodes into places in an allocation, which must outlive it.
class NodeFinder {
public:
    explicit NodeFinder(const Allocation& allocation);

    [[nodiscard]] const Allocation& allocation() const { return allocation_; }
    /// The nodes of any entry but +e. Throws Error if one is unknown or ambiguous.
    std::vector<NodeIndex> find(const HostEntry& entry, const std::string& source);
    /// The nodes that `name` could mean: the one with exactly that name, or else all that resemble it.
    std::vector<NodeIndex> candidates(const std::string& name);
    /// A host list for a message, cut short if it is long.
    [[nodiscard]] std::string describe(std::span<const NodeIndex> nodes) const;

private:
    void index_resemblances();
    NodeIndex find_name(const std::string& name, const HostEntry& entry, const std::string& source);

    const Allocation& allocation_;
    std::unordered_map<std::string_view, NodeIndex> exact_;
    /// By every name in lower case, and by the short forms of those that have a domain.
    std::unordered_multimap<std::string, NodeIndex> full_names_;
    std::unordered_multimap<std::string, NodeIndex> short_names_;
};

} // namespace muster
