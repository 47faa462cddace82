#include "message_socket.hpp"

#include <sys/socket.h>

namespace muster::shim::pmix {

MessageSocket::MessageSocket(Loop& loop, Descriptor socket, std::string_view greeting, std::size_t unread,
                             Handlers handlers)
    : socket_(std::move(socket)), unread_(unread), handlers_(std::move(handlers)),
      unsent_(loop, socket_.get(), [this] { shut_down_if_finished(); }),
      readable_(loop, socket_.get(), Watch::For::reading, [this] { read(); }) {
    unsent_.send(greeting);
}

void MessageSocket::send(std::uint32_t tag, std::string_view body, Payload payload) {
    const std::string head = message_header(tag, body.size() + view(payload).size()).append(body);
    unsent_.send(head, std::move(payload));
}

void MessageSocket::finish() {
    finishing_ = true;
    shut_down_if_finished();
}

void MessageSocket::shut_down_if_finished() {
    if (finishing_ && unsent_.size() == 0) shutdown(socket_.get(), SHUT_WR);
}

void MessageSocket::read() {
    std::array<char, 65536> chunk;
    const ssize_t count = recv(socket_.get(), chunk.data(), chunk.size(), 0);
    if (count < 0 && errno == EAGAIN) return;
    if (count <= 0) return Callback(handlers_.closed)();
    std::string_view input(chunk.data(), count);
    const std::size_t skipped = std::min(unread_, input.size());
    input.remove_prefix(skipped);
    unread_ -= skipped;
    while (!input.empty())
        if (auto message = reader_.take(input)) handlers_.message(std::move(*message));
}

} // namespace muster::shim::pmix
