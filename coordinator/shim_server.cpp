#include "shim_server.hpp"

#include <muster/base/error.hpp>
#include <muster/net/tcp.hpp>

#include <sodium.h>

namespace muster::coordinator {
namespace {

using namespace std::chrono_literals;

/// A dead shim's peers may report it before its own link is seen to close.
constexpr auto time_for_better_cause = 100ms;
constexpr auto time_for_exit_status = 800ms;

Secret draw_secret() {
    Secret secret{};
    randombytes_buf(secret.data(), secret.size());
    return secret;
}

} // namespace

ShimDesk::ShimDesk(Loop& loop, Universe& universe, const Site& site)
    : loop_(loop), universe_(universe), identity_{draw_secret(), coordinator_id,
                                                  std::chrono::seconds(site.timeout_seconds)},
      inquest_deadline_(loop, [this] { close_inquest(); }),
      listener_(loop, identity_, site.ports,
                [this](Descriptor socket, NodeId node) { accept(std::move(socket), node); }) {}

void ShimDesk::accept(Descriptor socket, NodeId node) {
    const auto connection = connections_.emplace(connections_.end());
    connection->node = node;
    const auto frame = [this, connection](const Frame& received) {
        Step* step = universe_.find(connection->node.step);
        if (step == nullptr) throw Error("the step has ended");
        receive(*connection, *step, unpack<ToCoordinator>(received.message));
    };
    const auto closed = [this, connection](const Link::Ending& ending) {
        if (Step* step = universe_.find(connection->node.step); step != nullptr && connection->has_arrived)
            step->lost(connection->node.index, ending);
        connections_.erase(connection);
    };
    connection->link.emplace(loop_, std::move(socket), Link::Handlers{frame, closed});
}

void ShimDesk::receive(Connection& from, Step& step, const ToCoordinator& message) {
    const NodeId node = from.node;
    const bool is_known = number(node.index) < step.hosts().size();
    if (!from.has_arrived) {
        if (const auto* hello = std::get_if<Hello>(&message); hello != nullptr && is_known)
            return greet(from, step, *hello);
        // A sweeper, or a shim that could not start, has one thing to say.
        if (const auto* swept = std::get_if<Swept>(&message); swept != nullptr && is_known)
            step.swept(node.index, *swept);
        if (const auto* failure = std::get_if<Failure>(&message)) {
            universe_.fail(node.step, *failure);
            if (is_known) step.swept(node.index, {});
        }
        return from.link->send(pack(ToShim(Dismissed{})));
    }
    std::visit(Overloaded{
                   [&](const Failure& failure) { weigh(node, failure); },
                   [&](const Faltering& /*news*/) {
                       if (!inquest_) inquest_ = Inquest{node};
                       if (inquest_->first == node) inquest_deadline_.stop();
                       inquest_deadline_.start(time_for_exit_status);
                   },
                   [&](const Signalled& /*news*/) { step.signalled(); },
                   [&](const Waiting& waiting) { universe_.note(node, waiting); },
                   [&](const Departure& departure) { universe_.note(node.step, departure); },
                   [&](const Late& late) { universe_.note(node.step, late); },
                   [&](const Leaving& /*news*/) { step.leaving(node.index); },
                   [&](const Locate& request) { locate(node, own_host(from.link->socket()), request.node); },
                   [&](const Unreachable& report) { check_reachability(node, report); },
                   [&](const ServiceRequest& request) { universe_.serve(node, request); },
                   [&](const Coupling& coupling) { universe_.couple(coupling); },
                   [&](const Event& event) { universe_.forward(node, event); },
                   [&](const Log& log) { step.launcher().console->log(log); },
                   [](const auto& /*out_of_turn*/) { throw Error("a shim's message is out of turn"); },
               },
               message);
}

void ShimDesk::greet(Connection& from, Step& step, const Hello& hello) {
    // The address that has reached this node is the likeliest to reach the others.
    Endpoint endpoint{{peer_host(from.link->socket())}, hello.endpoint.port};
    if (endpoint.hosts.front().empty()) throw Error("the connection was lost");
    for (const std::string& host : hello.endpoint.hosts)
        if (host != endpoint.hosts.front()) endpoint.hosts.push_back(host);
    step.arrived(from.node.index, *from.link, std::move(endpoint));
    from.has_arrived = true;
    if (const auto warning = step.fabric_census().note(step.hosts(), from.node.index, hello.has_omni_path))
        step.launcher().console->say(*warning);

    const std::string& host = step.hosts()[number(from.node.index)];
    if (library_.empty()) {
        library_ = hello.library;
        library_host_ = host;
    }
    if (hello.library != library_)
        universe_.fail(
            from.node.step,
            {.cause = formatted("node {} has {}, but node {} has {}; build Muster for one series everywhere",
                                host, hello.library, library_host_, library_)});
}

void ShimDesk::locate(NodeId asker, const std::string& own_host, NodeId wanted) {
    Step* step = universe_.find(wanted.step);
    if (step == nullptr || number(wanted.index) >= step->hosts().size()) return send(asker, Located{wanted});
    step->locate(wanted.index, [this, asker, own_host, wanted](std::optional<Endpoint> endpoint) {
        // That shim shares srun's node, which the asker knows by another address.
        if (endpoint && is_loopback(endpoint->hosts.front())) endpoint->hosts.front() = own_host;
        send(asker, Located{wanted, std::move(endpoint)});
    });
}

void ShimDesk::check_reachability(NodeId asker, const Unreachable& report) {
    // A shim closes its port only when it has been dismissed, so a node that has finished is known to have.
    const Step* step = universe_.find(report.node.step);
    if (step == nullptr || number(report.node.index) >= step->hosts().size() ||
        !step->is_running(report.node.index))
        return send(asker, Located{report.node});
    const Failure failure{.cause = formatted("node {} cannot reach node {} at {}",
                                             universe_.find(asker.step)->hosts()[number(asker.index)],
                                             step->hosts()[number(report.node.index)], report.where_and_why)};
    const auto doubt = doubts_.emplace(doubts_.end());
    const auto decide = [this, doubt, asker, node = report.node, failure] {
        if (const Step* other = universe_.find(node.step); other == nullptr || !other->is_running(node.index))
            send(asker, Located{node});
        else
            universe_.fail(asker.step, failure);
        doubts_.erase(doubt);
    };
    doubt->emplace(loop_, decide).start(time_for_better_cause);
}

void ShimDesk::weigh(NodeId node, const Failure& failure) {
    if (inquest_ && inquest_->first != node) {
        inquest_->held.emplace_back(node.step, failure);
        return;
    }
    universe_.fail(node.step, failure);
    close_inquest();
}

void ShimDesk::close_inquest() {
    inquest_deadline_.stop();
    if (const auto inquest = std::exchange(inquest_, std::nullopt))
        for (const auto& [step, failure] : inquest->held)
            universe_.fail(step, failure);
}

void ShimDesk::send(NodeId node, const ToShim& message) {
    if (Step* step = universe_.find(node.step)) step->send(node.index, message);
}

} // namespace muster::coordinator
