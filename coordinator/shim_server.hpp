#pragma once

#include "universe.hpp"

#include <muster/net/listener.hpp>

namespace muster::coordinator {

/// The coordinator's side of the shims' links.
class ShimDesk {
public:
    /// Throws Error if there is no port to listen on.
    ShimDesk(Loop& loop, Universe& universe, const Site& site);

    [[nodiscard]] const Secret& secret() const { return identity_.secret; }
    [[nodiscard]] std::uint16_t port() const { return listener_.port(); }

private:
    struct Connection {
        NodeId node;
        bool has_arrived = false;
        std::optional<Link> link;
    };

    /// Failures that wait for the exit status of a rank that was lost before them.
    struct Inquest {
        NodeId first;
        std::vector<std::pair<StepNumber, Failure>> held;
    };

    void accept(Descriptor socket, NodeId node);
    void receive(Connection& from, Step& step, const ToCoordinator& message);
    void greet(Connection& from, Step& step, const Hello& hello);
    void locate(NodeId asker, const std::string& own_host, NodeId wanted);
    void check_reachability(NodeId asker, const Unreachable& report);
    void weigh(NodeId node, const Failure& failure);
    void close_inquest();
    void send(NodeId node, const ToShim& message);

    Loop& loop_;
    Universe& universe_;
    Identity identity_;
    std::list<Connection> connections_;
    std::string library_; ///< The first shim's.
    std::string library_host_;
    std::optional<Inquest> inquest_;
    Timer inquest_deadline_;
    std::list<std::optional<Timer>> doubts_;
    Listener listener_;
};

} // namespace muster::coordinator
