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
/// connections that the kernel says are this user's, and that have introduced a rank in full.
class Doorman {
public:
    using Admit = std::function<void(Descriptor, const Introduction&)>;

    Doorman(Loop& loop, Descriptor listener, Admit admit);

private:
    struct Visitor {
        Descriptor socket;
        std::size_t needed = 0; ///< How many bytes it was last seen to owe in all.
        std::optional<Watch> watch;
    };
    using Visitors = std::list<Visitor>;

    void accept_visitor();
    void hear(Visitors::iterator visitor);

    Loop& loop_;
    Descriptor listener_;
    Admit admit_;
    Visitors visitors_; ///< Oldest first.
    Watch watch_;
};

} // namespace muster::shim::pmix
