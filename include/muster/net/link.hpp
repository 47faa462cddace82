#pragma once

#include <muster/base/descriptor.hpp>
#include <muster/net/frame_signer.hpp>
#include <muster/net/loop.hpp>
#include <muster/net/send_queue.hpp>
#include <muster/protocol/frame.hpp>

namespace muster {

/// A connection whose other end knows the secret, with the keys that the handshake has made for it.
struct ProvenSocket {
    Descriptor socket;
    FrameSigner::Key sending{};
    FrameSigner::Key receiving{};
};

/// Frames over a stream socket. A handler may destroy the link.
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

    /// Over the network. A frame that the other end has not sent closes the link.
    Link(Loop& loop, ProvenSocket proven, Handlers handlers);
    /// Over a Unix socket, where the kernel vouches for every byte.
    Link(Loop& loop, Descriptor socket, Handlers handlers);

    /// Never blocks. The payload is shared, not copied.
    void send(std::string_view message, Payload payload = nullptr);
    /// Ends this side's stream once all is sent. The link closes when the other side has done the same.
    void finish();

    [[nodiscard]] int socket() const { return socket_.get(); }

private:
    void read();
    void shut_down_if_finished();
    void check_delivery();
    void close(const Ending& ending);

    Loop& loop_;
    Descriptor socket_;
    std::shared_ptr<Handlers> handlers_;
    FrameReader reader_;
    std::optional<FrameSigner> signer_;
    std::optional<FrameSigner> verifier_;
    bool finishing_ = false;
    std::optional<Watch> readable_;
    std::optional<SendQueue> unsent_; ///< Both are there until the link closes.
    Timer delivery_;
};

} // namespace muster
