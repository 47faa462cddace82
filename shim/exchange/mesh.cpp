#include "mesh.hpp"

namespace muster::shim {

Mesh::Mesh(Loop& loop, const Identity& self, const std::optional<PortRange>& ports, Handlers handlers)
    : loop_(loop), self_(self), handlers_(std::move(handlers)) {
    listener_.emplace(loop, self, ports, [this](ProvenSocket socket, NodeId caller) {
        add_link(caller, std::move(socket), "");
    });
}

void Mesh::prepare(NodeId node) {
    Peer& peer = peers_[node];
    if (peer.link == nullptr && !peer.finished && !std::exchange(peer.sought, true))
        handlers_.ask_coordinator(Locate{node});
}

void Mesh::send(NodeId node, const ToPeer& message, Payload payload) {
    Peer& peer = peers_[node];
    if (peer.link != nullptr) return peer.link->send(pack(message), std::move(payload));
    if (peer.finished) return handlers_.finished(node);
    peer.unsent.push_back({pack(message), std::move(payload)});
    prepare(node);
}

void Mesh::located(const Located& answer) {
    const NodeId node = answer.node;
    Peer& peer = peers_[node];
    // A finished node's link may still hold messages, and ends with a Goodbye of its own.
    if (peer.link != nullptr || !listener_) return;
    if (!answer.endpoint) return mark_finished(node);
    peer.dialer.emplace(
        loop_, self_, node, *answer.endpoint,
        Dialer::Handlers{
            .connected = [this, node](ProvenSocket socket,
                                      const std::string& where) { add_link(node, std::move(socket), where); },
            .failed =
                [this, node](const std::string& where_and_why) {
                    if (peers_[node].link == nullptr)
                        handlers_.ask_coordinator(Unreachable{node, where_and_why});
                },
        });
}

void Mesh::add_link(NodeId node, ProvenSocket socket, const std::string& where) {
    const auto link = links_.emplace(links_.end());
    const auto receive = [this, node, link](const Frame& frame) {
        const auto message = unpack<ToPeer>(frame.message);
        if (!std::holds_alternative<Goodbye>(message))
            return loop_.guard([&] { handlers_.message(node, message, frame.payload); });
        remove_link(node, link);
        // If both nodes have dialled at once, the other link may still hold messages.
        if (peers_[node].links == 0) mark_finished(node);
    };
    const auto closed = [this, node, link, where](const Link::Ending& ending) {
        remove_link(node, link);
        if (!where.empty() && listener_)
            handlers_.ask_coordinator(Unreachable{node, where + ": " + ending.reason});
    };
    link->emplace(loop_, std::move(socket), Link::Handlers{receive, closed});

    Peer& peer = peers_[node];
    ++peer.links;
    if (peer.link != nullptr) return;
    peer.link = &**link;
    for (Frame& frame : std::exchange(peer.unsent, {}))
        peer.link->send(frame.message, std::move(frame.payload));
}

void Mesh::remove_link(NodeId node, Links::iterator link) {
    Peer& peer = peers_[node];
    --peer.links;
    if (peer.link == &**link) peer.link = nullptr;
    links_.erase(link);
    if (links_.empty() && left_) std::exchange(left_, nullptr)();
}

void Mesh::mark_finished(NodeId node) {
    Peer& peer = peers_[node];
    peer.finished = true;
    peer.dialer.reset();
    peer.unsent.clear();
    handlers_.finished(node);
}

void Mesh::forget(StepNumber step) {
    std::erase_if(peers_, [step](const auto& peer) {
        return peer.first.step == step && peer.second.finished && peer.second.links == 0;
    });
}

void Mesh::leave(Callback done) {
    listener_.reset();
    for (auto& [node, peer] : peers_)
        peer.dialer.reset();
    if (links_.empty()) return done();
    // Closing at once could reset a link, and lose what the kernel has not delivered yet.
    left_ = std::move(done);
    for (std::optional<Link>& link : links_) {
        link->send(pack(ToPeer(Goodbye{})));
        link->finish();
    }
}

} // namespace muster::shim
