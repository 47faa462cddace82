#include "exchange.hpp"

#include <muster/base/error.hpp>

#include <algorithm>

namespace muster::shim {

std::vector<StepNumber> steps_of(const ProcessSet& set) {
    std::vector<StepNumber> steps;
    for (const auto& [step, ranks] : set)
        steps.push_back(step);
    return steps;
}

Exchange::Exchange(Loop& loop, const Identity& self, const std::optional<PortRange>& ports,
                   const StepDescription& own, CoordinatorLink& coordinator)
    : self_(self.id), own_(own), coordinator_(coordinator),
      mesh_(loop, self, ports,
            {.ask_coordinator = [this](const ToCoordinator& message) { coordinator_.send(message); },
             .message = [this](NodeId from, const ToPeer& message,
                               Payload payload) { receive(from, message, std::move(payload)); },
             .finished = [this](NodeId node) { node_has_finished(node); }}),
      collectives_(self.id, [this](NodeId to, const ToPeer& message, Payload payload) {
          mesh_.send(to, message, std::move(payload));
      }) {}

void Exchange::prepare() {
    if (const auto& parent = place_among({{own_.number, everyone()}}).parent) mesh_.prepare(*parent);
}

const StepDescription& Exchange::step(StepNumber number) const {
    return number == own_.number ? own_ : others_.at(number);
}

void Exchange::learn(const std::vector<StepNumber>& steps, std::function<void(bool)> then) {
    Describe unknown;
    std::copy_if(steps.begin(), steps.end(), std::back_inserter(unknown.steps),
                 [&](StepNumber step) { return step != own_.number && !others_.contains(step); });
    if (unknown.steps.empty()) return then(true);
    coordinator_.ask(unknown, [this, then = std::move(then)](const Answer& answer) {
        for (const StepDescription& step : answer.steps)
            learn(step);
        then(answer.outcome == Outcome::ok);
    });
}

const TreePlace& Exchange::place_among(const ProcessSet& members) {
    if (const auto known = places_.find(members); known != places_.end()) return known->second;
    std::vector<NodeId> nodes;
    for (const auto& [number, ranks] : members)
        for (const NodeIndex node : nodes_of(step(number).layout.ranks, ranks))
            nodes.push_back({number, node});
    if (!std::binary_search(nodes.begin(), nodes.end(), self_)) throw Error("this node has no member");
    return places_[members] = place_in_tree(nodes, self_);
}

void Exchange::gather(const Collective& collective, Payload contribution, const Gathered& gathered) {
    const std::string name = formatted("{} {}{}", collective.kind, pack(collective.members), collective.tag);
    learn(steps_of(collective.members), [=, this, members = collective.members,
                                         contribution = std::move(contribution)](bool known) mutable {
        std::optional<TreePlace> place;
        try {
            if (known) place = place_among(members);
        } catch (const Error&) {
            // The client has named ranks that do not exist.
        }
        if (!place) return gathered(Outcome::not_found, {});
        collectives_.enter(name, *place, std::move(contribution),
                           [gathered](const Collectives::Result& result) { gathered(Outcome::ok, result); });
    });
}

void Exchange::fetch(ProcessId owner, std::string key, std::uint32_t timeout_seconds, Delivered delivered) {
    learn({owner.step}, [=, this, key = std::move(key), delivered = std::move(delivered)](bool known) {
        if (!known || number(owner.rank) >= step(owner.step).layout.ranks.size())
            return delivered(Outcome::not_found, nullptr);
        const NodeId node{owner.step, step(owner.step).layout.ranks.node_of(owner.rank)};
        const Fetch request{++fetch_count_, owner.rank, key, timeout_seconds};
        if (node == self_) return provide(request, delivered);
        fetches_[{node, request.id}] = delivered;
        mesh_.send(node, request);
    });
}

void Exchange::receive(NodeId from, const ToPeer& message, Payload payload) {
    std::visit(Overloaded{
                   [&](const Gather& gather) { collectives_.receive(from, gather, std::move(payload)); },
                   [&](const Release& release) { collectives_.receive(release, payload); },
                   [&](const Fetch& request) {
                       provide(request, [this, from, id = request.id](Outcome outcome, Payload data) {
                           mesh_.send(from, Fetched{id, outcome}, std::move(data));
                       });
                   },
                   [&](const Fetched& answer) {
                       if (auto fetch = fetches_.extract({from, answer.id}))
                           fetch.mapped()(answer.outcome, payload);
                   },
                   [](const Goodbye& /*the mesh's own*/) {},
               },
               message);
}

void Exchange::node_has_finished(NodeId node) {
    // A collective that needs the node is for the coordinator to decide on.
    for (auto fetch = fetches_.lower_bound({node, 0}); fetch != fetches_.end() && fetch->first.first == node;)
        fetches_.extract(fetch++).mapped()(Outcome::not_found, nullptr);
}

} // namespace muster::shim
