#pragma once

#include "client_handshake.hpp"
#include "pmix/library.hpp"

#include <muster/base/descriptor.hpp>
#include <muster/base/site.hpp>
#include <muster/net/loop.hpp>

#include <list>

namespace muster::shim::pmix {

/// Answers the PMIx port in the library's place. The library believes the user id that a client claims,
/// admits tools unasked, and blocks on a client that falls silent in mid-sentence. So it gets only those
/// connections that the kernel says are this user's, and that have sent the whole handshake of a rank.
class ClientAcceptor {
public:
    using Admit = std::function<void(Descriptor, const ClientHandshake&)>;

    ClientAcceptor(Loop& loop, Descriptor listener, Admit admit);

private:
    struct PendingClient {
        Descriptor socket;
        std::size_t needed = 0; ///< How many bytes it was last seen to owe in all.
        std::optional<Watch> watch;
    };
    using PendingClients = std::list<PendingClient>;

    void accept_client();
    void read_handshake(PendingClients::iterator pending);

    Loop& loop_;
    Descriptor listener_;
    Admit admit_;
    PendingClients pending_; ///< Oldest first.
    Watch watch_;
};

} // namespace muster::shim::pmix
