#include "server.hpp"

#include "naming.hpp"
#include "requests/cleanup.hpp"

#include <unistd.h>

namespace muster::shim::pmix {

Server::Server(Node& on, CleanupList& cleanup, Descriptor listener, const Setup& setup)
    : node(on), plan(on.context().plan), cleanup_(cleanup), setup_(setup), groups_(plan),
      plan_reads_(on, setup.keys), value_reads_(on, setup.values, setup.shared),
      collectives_(on, setup.values, groups_, plan_reads_, setup.shared),
      handlers_{
          .request = [this](Client& client, const Request& request,
                            const Reply& reply) { serve(client, request, reply); },
          .spawned = [this](std::string_view nspace, const Reply& reply) { tell_of_child(nspace, reply); },
          .finalized = [this](Client& client) { node.rank_states().finalized(client.rank()); },
          .lost = [this](Client& client) { node.rank_states().lost(client.rank()); },
          .misbehaved =
              [this](Client& client, std::string_view cause) {
                  node.rank_states().misbehaved(client.rank(), cause);
              },
          .closed = [this](Client& client) { clients_.erase(&client); },
      },
      acceptor_(on.loop(), std::move(listener),
                [this](ClientAcceptor::Caller caller) { admit(std::move(caller)); }) {}

std::optional<Warning> Server::objection_to(const ClientAcceptor::Caller& caller) const {
    const ClientHandshake& client = caller.handshake;
    const auto refusal = [&](const std::string& whom, std::string_view why) {
        return Warning{whom, formatted("node {} has refused {}: {}", node.context().host, whom, why)};
    };
    if (caller.peer.owner != geteuid())
        return refusal(formatted("a PMIx client of user id {}", caller.peer.owner),
                       formatted("the step belongs to user id {}", geteuid()));
    if (client.is_tool) return refusal("a PMIx tool", "only the step's ranks are served");
    if (step_of(plan, client.nspace) != plan.step.number || !node.rank_states().has(Rank{client.rank}))
        return refusal("a PMIx client that is none of its ranks",
                       formatted("it calls itself rank {} of {}", client.rank, client.nspace));
    return std::nullopt;
}

void Server::admit(ClientAcceptor::Caller caller) {
    if (const auto objection = objection_to(caller)) {
        if (objections_.insert(objection->topic).second) node.coordinator().send(*objection);
        return;
    }
    const ClientHandshake& self = caller.handshake;
    const Rank rank{self.rank};
    const bool has_known_store =
        self.store == "hash" || (setup_.shared != nullptr && SharedStore::is_used_by(self));
    if (!format_of(self) || !has_known_store)
        return node.rank_states().misbehaved(
            rank,
            formatted(
                "has OpenPMIx {} with the format \"{}\"{} and the store \"{}\", which Muster does not serve; "
                "use OpenPMIx 3 to 6, and leave its variables as they are",
                self.version, self.format, self.describes_items ? " (described)" : "", self.store));
    auto client = std::make_unique<Client>(node.loop(), std::move(caller), node.task_of(rank).pid,
                                           setup_.library, handlers_);
    clients_.emplace(client.get(), std::move(client));
    node.rank_states().connected(rank);
}

void Server::serve(Client& client, const Request& request, const Reply& reply) {
    std::visit(Overloaded{
                   [&](const JobKeysRequest& /*request*/) { initialize(reply); },
                   [&](const CommitRequest& values) {
                       setup_.values.commit(client.rank(), values.for_own_node, values.for_other_nodes);
                       value_reads_.check(client.rank());
                       reply(PMIX_SUCCESS);
                   },
                   [&](const GetRequest& wanted) { get(wanted, reply); },
                   [&](const RefreshRequest& wanted) { refresh(wanted, reply); },
                   [&](const CollectiveRequest& collective) { collectives_.enter(collective, reply); },
                   [&](const ResolveRequest& wanted) { plan_reads_.resolve(wanted, reply); },
                   [&](const CleanupRequest& files) {
                       reply.controlled(register_cleanup(cleanup_, files, client.pid()) ? PMIX_SUCCESS
                                                                                        : PMIX_ERR_BAD_PARAM);
                   },
               },
               request);
}

void Server::initialize(const Reply& reply) {
    if (!SharedStore::is_used_by(reply.client()))
        return reply.initialized(plan_reads_.advance(plan.step.number, reply));
    try {
        reply.initialized({reply.client().nspace, setup_.shared->attach(reply.client())});
    } catch (const Error& error) {
        node.rank_states().misbehaved(Rank{reply.client().rank}, needs_files(reply.client(), error.what()));
    }
}

void Server::get(const GetRequest& request, const Reply& reply) {
    const auto owner = groups_.resolve(request.owner());
    if (!owner) return reply(PMIX_ERR_NOT_FOUND);
    if (owner->step == plan.step.number) return get_known(*owner, request, reply);
    node.steps().learn({owner->step}, [this, owner, request, reply](bool known) {
        known ? get_known(*owner, request, reply) : reply(PMIX_ERR_NOT_FOUND);
    });
}

void Server::get_known(ProcessId owner, const GetRequest& request, const Reply& reply) {
    const Proc named = request.owner();
    if (const auto shown = request.context ? groups_.shown_by(owner, *request.context) : std::nullopt)
        return reply.got(std::array{Reply::Values{named, *shown}});
    if (plan_reads_.get(owner.step, number(owner.rank), request, reply)) return;
    if (number(owner.rank) != PMIX_RANK_UNDEF) return value_reads_.get(owner, request, reply);
    const auto anyone = setup_.values.owner_of(owner.step, request.key);
    if (!anyone) return reply(PMIX_ERR_NOT_FOUND);
    reply.got(std::array{
        Reply::Values{{named.nspace, number(*anyone)}, *setup_.values.find({owner.step, *anyone})}});
}

void Server::refresh(const RefreshRequest& request, const Reply& reply) {
    // What the plan says never changes.
    const auto owner = groups_.resolve(request.owner);
    if (!owner || number(owner->rank) >= max_ranks) return reply(PMIX_SUCCESS);
    value_reads_.refresh(*owner, reply);
}

void Server::tell_of_child(std::string_view nspace, const Reply& reply) {
    const StepNumber child = step_of(plan, nspace).value();
    node.steps().learn(
        {child}, [this, child, reply](bool /*known*/) { reply.spawned(plan_reads_.advance(child, reply)); });
}

void Server::step_has_ended(StepNumber step) {
    plan_reads_.forget(step);
    groups_.forget(step);
}

} // namespace muster::shim::pmix
