#pragma once

#include "universe.hpp"

#include <muster/net/listener.hpp>

namespace muster::coordinator {

/// The coordinator's side of the shims' links.
class ShimServer {
public:
    /// Throws Error if there is no port to listen on.
    ShimServer(Loop& loop, Universe& universe, const Site& site);

    [[nodiscard]] const Secret& secret() const { return identity_.secret; }
    [[nodiscard]] std::uint16_t port() const { return listener_.port(); }

private:
    struct Shim {
        NodeId node;
        bool has_arrived = false;
        std::optional<Link> link;
    };

    /// Failures that wait for the exit status of a rank that was lost before them.
    struct PendingCause {
        NodeId first;
        std::vector<std::pair<StepNumber, Failure>> held;
    };

    void accept(ProvenSocket socket, NodeId node);
    void receive(Shim& from, Step& step, const ToCoordinator& message);
    void greet(Shim& from, Step& step, const Hello& hello);
    void locate(NodeId asker, const std::string& own_host, NodeId wanted);
    void check_reachability(NodeId asker, const Unreachable& report);
    void note_failure(NodeId node, const Failure& failure);
    void stop_waiting_for_cause();
    void send(NodeId node, const ToShim& message);

    Loop& loop_;
    Universe& universe_;
    Identity identity_;
    std::list<Shim> shims_;
    std::string library_; ///< The first shim's.
    std::string library_host_;
    std::optional<PendingCause> pending_cause_;
    Timer cause_deadline_;
    std::list<std::optional<Timer>> unreachable_reports_;
    Listener listener_;
};

} // namespace muster::coordinator
