#include "collectives.hpp"

#include <sodium.h>

#include <algorithm>
#include <utility>

namespace muster::shim {
namespace {

/// A tree takes two messages a node whatever its shape. A wider one has fewer hops, but its inner nodes
/// send the data more often.
constexpr std::size_t fan_out = 8;

/// Frees each part as it is copied, so that the data is never held twice.
Payload concatenate(std::vector<Payload> parts) {
    std::erase(parts, nullptr);
    if (parts.size() == 1) return parts.front();
    std::size_t size = 0;
    for (const Payload& part : parts)
        size += part->size();
    std::string all;
    all.reserve(size);
    for (Payload& part : parts)
        all += *std::exchange(part, nullptr);
    return make_payload(std::move(all));
}

} // namespace

TreePlace place_in_tree(const std::vector<NodeId>& nodes, NodeId self) {
    const std::size_t position = std::lower_bound(nodes.begin(), nodes.end(), self) - nodes.begin();
    const std::size_t first_child = position * fan_out + 1;
    TreePlace place{.children = std::clamp(nodes.size(), first_child, first_child + fan_out) - first_child};
    if (position > 0) place.parent = nodes[(position - 1) / fan_out];
    return place;
}

void Collectives::enter(std::string_view name, const TreePlace& place, Payload contribution, Done done) {
    CollectiveId id;
    crypto_generichash(id.series.data(), id.series.size(),
                       reinterpret_cast<const unsigned char*>(name.data()), name.size(), nullptr, 0);
    id.sequence = entered_[id.series]++;
    Run& run = runs_[id];
    run.place = place;
    run.done = std::move(done);
    run.parts.push_back(std::move(contribution));
    advance(id);
}

void Collectives::receive(NodeId from, const Gather& message, Payload data) {
    Run& run = runs_[message.id];
    run.children.push_back(from);
    run.parts.push_back(std::move(data));
    advance(message.id);
}

void Collectives::advance(const CollectiveId& id) {
    Run& run = runs_.at(id);
    if (!run.done || run.children.size() != run.place.children) return;
    Payload data = concatenate(std::exchange(run.parts, {}));
    if (run.place.parent) return send_(*run.place.parent, Gather{id}, std::move(data));
    // 15 bits of step, 20 of node and 28 of count.
    const std::uint64_t root = std::uint64_t{number(self_.step)} * max_nodes + number(self_.index);
    receive(Release{id, root << 28U | (contexts_++ % ((1U << 28U) - 1) + 1)}, data);
}

void Collectives::receive(const Release& message, const Payload& data) {
    const auto found = runs_.find(message.id);
    if (found == runs_.end() || !found->second.done) return;
    const Run run = std::move(runs_.extract(found).mapped());
    // The children first: this node's ranks may end as soon as they are released.
    for (const NodeId child : run.children)
        send_(child, message, data);
    run.done({data, message.context, !run.place.parent});
}

} // namespace muster::shim
