#pragma once

#include <muster/net/loop.hpp>
#include <muster/protocol/frame.hpp>

struct evbuffer;

namespace muster {

/// Writes to a stream socket without ever blocking. After an error it drops what it is given, and leaves it
/// to the reading side to find that the other end is gone.
class SendQueue {
public:
    /// `socket` must outlive this. `drained` is called whenever nothing is left to write.
    SendQueue(
        Loop& loop, int socket, Callback drained = [] {});

    /// The payload follows the bytes, and is shared, not copied.
    void send(std::string_view bytes, Payload payload = nullptr);
    [[nodiscard]] std::size_t size() const;
    /// The errno of the first write that has failed, or 0.
    [[nodiscard]] int error() const { return error_; }

private:
    void write();

    Loop& loop_;
    int socket_;
    Callback drained_;
    std::unique_ptr<evbuffer, void (*)(evbuffer*)> buffer_;
    int error_ = 0;
    std::optional<Watch> writable_;
};

} // namespace muster
