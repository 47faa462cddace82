#pragma once

#include "loop.hpp"

#include <muster/descriptor.hpp>
#include <muster/frame.hpp>

#include <deque>

namespace muster::shim {

/// Frames over a stream socket whose other end is trusted. A handler may destroy the link.
class Link {
public:
    struct Ending {
        std::string reason;
        bool by_peer = false; ///< The other process has closed it or died; the network is sound.
    };

    struct Handlers {
        /// An Error that it throws closes the link.
        std::function<void(Frame)> frame;
        /// Called once, and never from within send().
        std::function<void(const Ending&)> closed;
    };

    Link(Loop& loop, Descriptor socket, Handlers handlers);

    /// Never blocks. The payload is shared, not copied.
    void send(std::string_view message, Payload payload = nullptr);
    /// Ends this side's stream once all is sent. The link closes when the other side has done the same.
    void finish();

    [[nodiscard]] int socket() const { return socket_.get(); }

private:
    void read();
    void write();
    void check_delivery();
    void close(const Ending& ending);

    Loop& loop_;
    Descriptor socket_;
    std::shared_ptr<Handlers> handlers_;
    FrameReader reader_;
    std::deque<Payload> unsent_;
    std::size_t sent_of_first_ = 0;
    int write_error_ = 0;
    bool finishing_ = false;
    std::optional<Watch> readable_;
    std::optional<Watch> writable_;
    Timer delivery_;
};

} // namespace muster::shim
