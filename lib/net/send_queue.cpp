#include <muster/base/error.hpp>
#include <muster/net/send_queue.hpp>

#include <event2/buffer.h>
#include <event2/util.h>

namespace muster {
namespace {

void release_payload(const void* /*bytes*/, std::size_t /*size*/, void* payload) {
    delete static_cast<Payload*>(payload);
}

} // namespace

SendQueue::SendQueue(Loop& loop, int socket, Callback drained)
    : loop_(loop), socket_(socket), drained_(std::move(drained)), buffer_(evbuffer_new(), evbuffer_free) {
    if (!buffer_ || evutil_make_socket_nonblocking(socket) != 0)
        throw system_failure("cannot set up a socket");
}

void SendQueue::send(std::string_view bytes, Payload payload) {
    if (evbuffer_add(buffer_.get(), bytes.data(), bytes.size()) != 0) throw std::bad_alloc();
    if (const std::string_view data = view(payload); !data.empty())
        if (evbuffer_add_reference(buffer_.get(), data.data(), data.size(), release_payload,
                                   new Payload(std::move(payload))) != 0)
            throw std::bad_alloc();
    if (!writable_) write();
}

std::size_t SendQueue::size() const {
    return evbuffer_get_length(buffer_.get());
}

void SendQueue::write() {
    if (error_ == 0 && size() > 0 && evbuffer_write(buffer_.get(), socket_) < 0 && errno != EAGAIN)
        error_ = errno;
    if (error_ != 0) evbuffer_drain(buffer_.get(), size());
    if (size() == 0) {
        writable_.reset();
        drained_();
    } else if (!writable_) {
        writable_.emplace(loop_, socket_, Watch::For::writing, [this] { write(); });
    }
}

} // namespace muster
