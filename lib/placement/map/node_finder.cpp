#include "node_finder.hpp"

#include <muster/base/text.hpp>
#include <muster/request/words.hpp>
#include <muster/step/hostlist.hpp>

#include <algorithm>

namespace muster {
namespace {

/// The name without its domain; empty if it has none, or is an address.
std::string short_name(const std::string& name) {
    const auto dot = name.find('.');
    const bool is_address = name.find_first_not_of("0123456789.") == std::string::npos;
    return dot == std::string::npos || is_address ? "" : name.substr(0, dot);
}

} // namespace

NodeFinder::NodeFinder(const Allocation& allocation) : allocation_(allocation) {
    exact_.reserve(allocation.nodes.size());
    for (std::uint32_t node = 0; node < allocation.nodes.size(); ++node)
        exact_.emplace(allocation.nodes[node].name, NodeIndex{node});
}

void NodeFinder::index_resemblances() {
    for (std::uint32_t node = 0; node < allocation_.nodes.size(); ++node) {
        auto names = allocation_.other_names(NodeIndex{node});
        names.push_back(allocation_.nodes[node].name);
        for (const std::string& name : names) {
            full_names_.emplace(lower_case(name), NodeIndex{node});
            if (const auto brief = short_name(name); !brief.empty())
                short_names_.emplace(lower_case(brief), NodeIndex{node});
        }
    }
}

std::vector<NodeIndex> NodeFinder::candidates(const std::string& name) {
    if (const auto exact = exact_.find(name); exact != exact_.end()) return {exact->second};
    if (full_names_.empty()) index_resemblances();
    std::vector<NodeIndex> nodes;
    const auto add = [&](const auto& names, const std::string& key) {
        for (auto [match, end] = names.equal_range(key); match != end; ++match)
            nodes.push_back(match->second);
    };
    const std::string lower = lower_case(name);
    add(full_names_, lower);
    add(short_names_, lower);
    if (nodes.empty() && !short_name(lower).empty()) add(full_names_, short_name(lower));
    std::sort(nodes.begin(), nodes.end());
    nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
    return nodes;
}

NodeIndex NodeFinder::find_name(const std::string& name, const HostEntry& entry, const std::string& source) {
    const std::string local = exact_.contains(name) ? "" : allocation_.local_name(name);
    const auto nodes = candidates(local.empty() ? name : local);
    if (nodes.size() == 1) return nodes.front();

    const std::string meaning = local.empty() ? name : local;
    const std::string subject =
        cite(source, entry) + (meaning == entry.text ? "" : " names " + meaning + ", which");
    if (!nodes.empty()) throw Error("{} is ambiguous; write one of {}", subject, describe(nodes));
    std::vector<NodeIndex> all;
    for (std::uint32_t node = 0; node < allocation_.nodes.size(); ++node)
        all.push_back(NodeIndex{node});
    throw Error("{} is outside the {}, which has {}", subject, allocation_.granted ? "allocation" : "cluster",
                describe(all));
}

std::vector<NodeIndex> NodeFinder::find(const HostEntry& entry, const std::string& source) {
    if (entry.kind == HostEntry::Kind::index) {
        const std::size_t size = allocation_.nodes.size();
        if (entry.number >= size)
            throw Error("{} is outside the allocation, which has {} (+n0 to +n{})", cite(source, entry),
                        count_of(size, "node"), size - 1);
        return {NodeIndex{entry.number}};
    }
    if (entry.name.find_first_of("[]") == std::string::npos) return {find_name(entry.name, entry, source)};
    const auto place = [&] {
        return entry.line == 0 ? source + ": " : formatted("{}:{}: ", source, entry.line);
    };
    std::vector<NodeIndex> nodes;
    for (const std::string& name : citing(place, [&] { return expand_hostlist(entry.name); }))
        nodes.push_back(find_name(name, entry, source));
    return nodes;
}

std::string NodeFinder::describe(std::span<const NodeIndex> nodes) const {
    constexpr std::size_t longest = 200;
    std::vector<std::string> names;
    names.reserve(nodes.size());
    for (const NodeIndex node : nodes)
        names.push_back(allocation_.nodes[number(node)].name);
    const std::string list = fold_hostlist(names);
    return list.size() > longest ? list.substr(0, longest) + "..." : list;
}

} // namespace muster
