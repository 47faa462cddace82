#pragma once

#include "client_handshake.hpp"
#include "socket_owner.hpp"

#include <muster/base/descriptor.hpp>
#include <muster/net/loop.hpp>

#include <list>

namespace muster::shim::pmix {

/// Accepts connections on the PMIx port, asks the kernel whose each is, and reads its handshake.
class ClientAcceptor {
public:
    struct Caller {
        Descriptor socket;
        PeerSocket peer;
        ClientHandshake handshake;
    };
    /// Called for other users too, so that they can be named. Whatever is no handshake is dropped in silence.
    using Called = std::function<void(Caller)>;

    ClientAcceptor(Loop& loop, Descriptor listener, Called called);

private:
    struct PendingClient {
        Descriptor socket;
        PeerSocket peer;
        std::string received;
        std::optional<Watch> watch;
    };
    using PendingClients = std::list<PendingClient>; ///< Oldest first.

    void accept_client();
    void read_handshake(PendingClients& list, PendingClients::iterator pending);

    Loop& loop_;
    Descriptor listener_;
    Called called_;
    PendingClients own_;
    PendingClients strangers_;
    Watch watch_;
};

} // namespace muster::shim::pmix
