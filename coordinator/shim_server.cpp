#include "shim_server.hpp"

#include <muster/base/error.hpp>
#include <muster/base/tcp.hpp>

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

ShimServer::ShimServer(Loop& loop, Universe& universe, const Site& site)
    : loop_(loop), universe_(universe), identity_{draw_secret(), coordinator_id,
                                                  std::chrono::seconds(site.timeout_seconds)},
      cause_deadline_(loop, [this] { stop_waiting_for_cause(); }),
      listener_(loop, identity_, site.ports,
                [this](ProvenSocket socket, NodeId node) { accept(std::move(socket), node); }) {}

void ShimServer::accept(ProvenSocket socket, NodeId node) {
    const auto shim = shims_.emplace(shims_.end());
    shim->node = node;
    const auto frame = [this, shim](const Frame& received) {
        Step* step = universe_.find(shim->node.step);
        if (step == nullptr) throw Error("the step has ended");
        receive(*shim, *step, unpack<ToCoordinator>(received.message));
    };
    const auto closed = [this, shim](const Link::Ending& ending) {
        if (Step* step = universe_.find(shim->node.step); step != nullptr && shim->has_arrived)
            step->lost(shim->node.index, ending);
        shims_.erase(shim);
    };
    shim->link.emplace(loop_, std::move(socket), Link::Handlers{frame, closed});
}

void ShimServer::receive(Shim& from, Step& step, const ToCoordinator& message) {
    const NodeId node = from.node;
    const bool is_known = number(node.index) < step.hosts().size();
    if (!from.has_arrived) {
        if (const auto* hello = std::get_if<Hello>(&message); hello != nullptr && is_known)
            return greet(from, step, *hello);
        // A clean-up process, or a shim that could not start, has one thing to say.
        if (const auto* cleaned_up = std::get_if<CleanedUp>(&message); cleaned_up != nullptr && is_known)
            step.cleaned_up(node.index, *cleaned_up);
        if (const auto* failure = std::get_if<Failure>(&message)) {
            universe_.fail(node.step, *failure);
            if (is_known) step.cleaned_up(node.index, {});
        }
        return from.link->send(pack(ToShim(Dismissed{})));
    }
    std::visit(Overloaded{
                   [&](const Failure& failure) { note_failure(node, failure); },
                   [&](const RankDisconnected& /*news*/) {
                       if (!pending_cause_) pending_cause_ = PendingCause{node};
                       if (pending_cause_->first == node) cause_deadline_.stop();
                       cause_deadline_.start(time_for_exit_status);
                   },
                   [&](const Masks& masks) { step.note_masks(node.index, masks); },
                   [&](const Signalled& /*news*/) { step.signalled(); },
                   [&](const Waiting& waiting) { universe_.note(node, waiting); },
                   [&](const RankExit& rank_exit) { universe_.note(node.step, rank_exit); },
                   [&](const Late& late) { universe_.note(node.step, late); },
                   [&](const Leaving& /*news*/) { step.leaving(node.index); },
                   [&](const Locate& request) { locate(node, own_host(from.link->socket()), request.node); },
                   [&](const Unreachable& report) { check_reachability(node, report); },
                   [&](const ServiceRequest& request) { universe_.serve(node, request); },
                   [&](const Connection& connection) { universe_.note_connection(connection); },
                   [&](const Event& event) { universe_.forward(node, event); },
                   [&](const Warning& warning) { step.launcher().console->warn(warning); },
                   [](const auto& /*out_of_turn*/) { throw Error("a shim's message is out of turn"); },
               },
               message);
}

void ShimServer::greet(Shim& from, Step& step, const Hello& hello) {
    // The address that has reached this node is the likeliest to reach the others.
    Endpoint endpoint{{peer_host(from.link->socket())}, hello.endpoint.port};
    if (endpoint.hosts.front().empty()) throw Error("the connection was lost");
    for (const std::string& host : hello.endpoint.hosts)
        if (host != endpoint.hosts.front()) endpoint.hosts.push_back(host);
    step.arrived(from.node.index, *from.link, std::move(endpoint));
    from.has_arrived = true;
    if (const auto warning = step.fabric_check().note(step.hosts(), from.node.index, hello.has_omni_path))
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

void ShimServer::locate(NodeId asker, const std::string& own_host, NodeId wanted) {
    Step* step = universe_.find(wanted.step);
    if (step == nullptr || number(wanted.index) >= step->hosts().size()) return send(asker, Located{wanted});
    step->locate(wanted.index, [this, asker, own_host, wanted](std::optional<Endpoint> endpoint) {
        // That shim shares srun's node, which the asker knows by another address.
        if (endpoint && is_loopback(endpoint->hosts.front())) endpoint->hosts.front() = own_host;
        send(asker, Located{wanted, std::move(endpoint)});
    });
}

void ShimServer::check_reachability(NodeId asker, const Unreachable& report) {
    // A shim closes its port only when it has been dismissed, so a node that has finished is known to have.
    const Step* step = universe_.find(report.node.step);
    if (step == nullptr || number(report.node.index) >= step->hosts().size() ||
        !step->is_running(report.node.index))
        return send(asker, Located{report.node});
    const Failure failure{.cause = formatted("node {} cannot reach node {} at {}",
                                             universe_.find(asker.step)->hosts()[number(asker.index)],
                                             step->hosts()[number(report.node.index)], report.where_and_why)};
    const auto timer = unreachable_reports_.emplace(unreachable_reports_.end());
    const auto decide = [this, timer, asker, node = report.node, failure] {
        if (const Step* other = universe_.find(node.step); other == nullptr || !other->is_running(node.index))
            send(asker, Located{node});
        else
            universe_.fail(asker.step, failure);
        unreachable_reports_.erase(timer);
    };
    timer->emplace(loop_, decide).start(time_for_better_cause);
}

void ShimServer::note_failure(NodeId node, const Failure& failure) {
    if (pending_cause_ && pending_cause_->first != node) {
        pending_cause_->held.emplace_back(node.step, failure);
        return;
    }
    universe_.fail(node.step, failure);
    stop_waiting_for_cause();
}

void ShimServer::stop_waiting_for_cause() {
    cause_deadline_.stop();
    if (const auto pending = std::exchange(pending_cause_, std::nullopt))
        for (const auto& [step, failure] : pending->held)
            universe_.fail(step, failure);
}

void ShimServer::send(NodeId node, const ToShim& message) {
    if (Step* step = universe_.find(node.step)) step->send(node.index, message);
}

} // namespace muster::coordinator
