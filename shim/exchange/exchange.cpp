#include "exchange.hpp"

namespace muster::shim {

Exchange::Exchange(Loop& loop, const Identity& self, const std::optional<PortRange>& ports,
                   CoordinatorLink& coordinator, KnownSteps& steps, RankStates& rank_states)
    : loop_(loop), self_(self.id), steps_(steps), rank_states_(rank_states),
      map_of_([&steps](StepNumber step) -> const RankMap& { return steps.at(step).layout.ranks; }),
      mesh_(loop, self, ports,
            {.ask_coordinator = [&coordinator](const ToCoordinator& message) { coordinator.send(message); },
             .message = [this](NodeId from, const ToPeer& message,
                               Payload payload) { receive(from, message, std::move(payload)); },
             .finished = [this](NodeId node) { node_has_finished(node); }}),
      collectives_(self.id, map_of_, [this](NodeId to, const ToPeer& message, Payload payload) {
          mesh_.send(to, message, std::move(payload));
      }) {}

void Exchange::prepare() {
    if (const auto parent = place_in_tree(self_, {{self_.step, everyone()}}, {}, map_of_).parent)
        mesh_.prepare(*parent);
}

void Exchange::enter(Collectives::Name name, Protocol protocol, std::uint32_t timeout_seconds,
                     Collectives::Call call) {
    const std::vector<StepNumber> steps = steps_of(name.members);
    steps_.learn(steps, [=, this, name = std::move(name), call = std::move(call)](bool known) mutable {
        if (!known) return call.done(Outcome::not_found, 0);
        for (auto& [step, ranks] : name.members)
            if (ranks == RankSet(Rank{0}, map_of_(step).size())) ranks = everyone();
        enter_known(name, protocol, timeout_seconds, std::move(call));
    });
}

void Exchange::enter_known(const Collectives::Name& name, Protocol protocol, std::uint32_t timeout_seconds,
                           Collectives::Call call) {
    // These last as long as the call does.
    struct Waiting {
        RankStates::Waiter waiter;
        std::optional<Timer> deadline;
    };
    const auto waiting = std::make_shared<Waiting>();
    waiting->waiter = rank_states_.waits_in_collective(call.rank, name.members, protocol);
    call.done = [this, waiting, rank = call.rank, members = name.members,
                 done = std::move(call.done)](Outcome outcome, std::uint64_t context) {
        waiting->waiter.reset();
        if (outcome != Outcome::ok) rank_states_.has_withdrawn(rank, members);
        done(outcome, context);
    };
    const Collectives::Ticket ticket = collectives_.enter(name, std::move(call));
    if (timeout_seconds > 0)
        waiting->deadline.emplace(loop_, [this, ticket] { collectives_.withdraw(ticket); })
            .start(std::chrono::seconds(timeout_seconds));
}

void Exchange::fetch(StepNumber step, Fetch request, Delivered delivered) {
    request.id = ++fetch_count_;
    steps_.learn({step},
                 [this, step, request = std::move(request), delivered = std::move(delivered)](bool known) {
                     if (!known || number(request.rank) >= map_of_(step).size())
                         return delivered(Outcome::not_found, nullptr);
                     const NodeId node{step, map_of_(step).node_of(request.rank)};
                     if (node == self_) return provide(request, delivered);
                     fetches_[{node, request.id}] = delivered;
                     mesh_.send(node, request);
                 });
}

void Exchange::forget(StepNumber step) {
    collectives_.forget(step);
    mesh_.forget(step);
}

void Exchange::receive(NodeId from, const ToPeer& message, Payload payload) {
    std::visit(Overloaded{
                   [&](const Gather& gather) { collectives_.receive(from, gather, std::move(payload)); },
                   [&](const Withdraw& withdrawal) { collectives_.receive(from, withdrawal); },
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
