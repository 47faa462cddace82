#pragma once

#include <muster/net/handshake.hpp>

#include <list>

namespace muster {

/// A TCP port that hands on only those callers who know the secret.
class Listener {
public:
    using Accepted = std::function<void(ProvenSocket, NodeId caller)>;

    Listener(Loop& loop, const Identity& self, const std::optional<PortRange>& ports, Accepted accepted);

    [[nodiscard]] std::uint16_t port() const;

private:
    /// A real caller may be suspended in mid-handshake, and calls again if it is dropped.
    struct Caller {
        std::optional<Handshake> handshake;
        std::optional<Timer> deadline;
    };

    void accept_caller();

    Loop& loop_;
    Identity self_;
    Accepted accepted_;
    std::size_t max_callers_;
    Descriptor socket_;
    std::list<Caller> callers_; ///< Oldest first.
    std::optional<Watch> watch_;
    Timer resume_;
};

} // namespace muster
