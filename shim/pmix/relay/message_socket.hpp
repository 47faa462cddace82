#pragma once

#include "message.hpp"

#include <muster/base/descriptor.hpp>
#include <muster/net/send_queue.hpp>

namespace muster::shim::pmix {

/// PMIx's messages over a socket, to a client or to the library. It never blocks.
class MessageSocket {
public:
    struct Handlers {
        std::function<void(Message)> message;
        /// Only this one may destroy the socket.
        Callback closed;
    };

    /// Sends `greeting` at once. The first `unread` bytes to arrive are the rest of the handshake.
    MessageSocket(Loop& loop, Descriptor socket, std::string_view greeting, std::size_t unread,
                  Handlers handlers);

    /// The payload follows the body, and is shared, not copied.
    void send(std::uint32_t tag, std::string_view body, Payload payload = nullptr);
    /// Ends this side's stream once all is sent.
    void finish();
    [[nodiscard]] int socket() const { return socket_.get(); }

private:
    void read();
    void shut_down_if_finished();

    Descriptor socket_;
    std::size_t unread_;
    Handlers handlers_;
    MessageReader reader_;
    bool finishing_ = false;
    SendQueue unsent_;
    Watch readable_;
};

} // namespace muster::shim::pmix
