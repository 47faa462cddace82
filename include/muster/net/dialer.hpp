#pragma once

#include <muster/net/handshake.hpp>
#include <muster/protocol/messages.hpp>

#include <list>

namespace muster {

/// Connects to the first of a node's addresses that proves to be that node. Each address gets a head start
/// on the next. One that fails is tried again until the timeout, unless it has refused.
class Dialer {
public:
    struct Handlers {
        /// `where` is such as "10.0.0.2 port 60001".
        std::function<void(ProvenSocket, const std::string& where)> connected;
        /// Such as "10.0.0.2 port 60001: Connection refused".
        std::function<void(const std::string& where_and_why)> failed;
    };

    /// A handler is called once, and may destroy the dialer.
    Dialer(Loop& loop, const Identity& self, NodeId callee, const Endpoint& endpoint, Handlers handlers);

private:
    struct Attempt {
        std::string host;
        std::optional<Handshake> handshake;
        std::string reason = "no answer";
        bool refused = false;
    };

    void try_next();
    void begin(Attempt& attempt);
    void give_up();
    void stop();

    Loop& loop_;
    Identity self_;
    NodeId callee_;
    std::uint16_t port_;
    Handlers handlers_;
    std::list<Attempt> attempts_;
    std::size_t turn_ = 0;
    Timer next_;
    Timer deadline_;
};

} // namespace muster
