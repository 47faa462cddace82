#include "node_finder.hpp"

#include <muster/base/error.hpp>
#include <muster/placement/placer.hpp>

#include <set>

namespace muster {
namespace {

void add_named(std::set<NodeIndex>& nodes, const HostSpec& spec, NodeFinder& finder) {
    std::set<NodeIndex> named;
    std::set<NodeIndex> excluded;
    for (const HostEntry& entry : spec.entries) {
        if (entry.kind != HostEntry::Kind::name)
            throw Error(
                "{} is relative to an allocation, and there is none; name the nodes, or run inside salloc or sbatch",
                cite(spec.source, entry));
        for (const NodeIndex node : finder.find(entry, spec.source))
            (entry.excludes ? excluded : named).insert(node);
    }
    if (named.empty())
        throw Error(
            "{} excludes from an allocation, and there is none; use srun's -x, or run inside salloc or sbatch",
            cite(spec.source, spec.entries.front()));
    for (const NodeIndex node : named)
        if (!excluded.contains(node)) nodes.insert(node);
}

} // namespace

std::vector<std::string> requested_nodes(const Request& request, const Allocation& cluster) {
    NodeFinder finder(cluster);
    std::set<const HostSpec*> seen;
    std::set<NodeIndex> nodes;
    bool all_named = true;
    for (const Program& program : request.programs) {
        const HostSpec* rank_file = request.rank_file ? &request.rank_file->hosts : nullptr;
        for (const HostSpec* spec : {program.host_file.get(), program.hosts.get(), rank_file})
            if (spec != nullptr && seen.insert(spec).second) add_named(nodes, *spec, finder);
        all_named = all_named && (program.has_list() || request.rank_file);
    }
    std::vector<std::string> names;
    for (const NodeIndex node : all_named ? nodes : std::set<NodeIndex>{})
        names.push_back(cluster.nodes[number(node)].name);
    return names;
}

} // namespace muster
