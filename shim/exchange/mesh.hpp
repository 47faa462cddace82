#pragma once

#include <muster/net/dialer.hpp>
#include <muster/net/link.hpp>
#include <muster/net/listener.hpp>
#include <muster/protocol/messages.hpp>

namespace muster::shim {

/// Links to the other shims of the universe, each opened when it is first needed.
class Mesh {
public:
    struct Handlers {
        /// Locate and Unreachable, which are answered through located().
        std::function<void(const ToCoordinator&)> ask_coordinator;
        std::function<void(NodeId from, const ToPeer&, Payload)> message;
        /// Messages to this node go nowhere from now on. Called again for each further one.
        std::function<void(NodeId)> finished;
    };

    Mesh(Loop& loop, const Identity& self, const std::optional<PortRange>& ports, Handlers handlers);

    [[nodiscard]] std::uint16_t port() const { return listener_->port(); }
    [[nodiscard]] std::size_t link_count() const { return links_.size(); }

    /// Opens the link ahead of its first message.
    void prepare(NodeId node);
    /// Messages to one node arrive in order.
    void send(NodeId node, const ToPeer& message, Payload payload = nullptr);
    void located(const Located& answer);

    /// Drops the nodes of a step that has ended, unless something is still under way with them.
    void forget(StepNumber step);

    /// Says goodbye on every link, and calls `done` when the other ends have read all that was sent.
    void leave(Callback done);

private:
    using Links = std::list<std::optional<Link>>;

    struct Peer {
        Link* link = nullptr; ///< The one that this node sends on.
        std::size_t links = 0;
        std::optional<Dialer> dialer;
        std::vector<Frame> unsent;
        bool sought = false;
        bool finished = false;
    };

    /// `where` is empty for a link that the other node opened. That node reports it if it breaks.
    void add_link(NodeId node, ProvenSocket socket, const std::string& where);
    void remove_link(NodeId node, Links::iterator link);
    void mark_finished(NodeId node);

    Loop& loop_;
    Identity self_;
    Handlers handlers_;
    Links links_;
    std::map<NodeId, Peer> peers_;
    std::optional<Listener> listener_;
    Callback left_;
};

} // namespace muster::shim
