#include "link.hpp"

#include "tcp.hpp"

#include <muster/error.hpp>

#include <sys/socket.h>

namespace muster::shim {
namespace {

constexpr std::chrono::seconds delivery_check_interval{1};

} // namespace

Link::Link(Loop& loop, Descriptor socket, Handlers handlers)
    : loop_(loop), socket_(std::move(socket)), handlers_(std::make_shared<Handlers>(std::move(handlers))),
      delivery_(loop, [this] { check_delivery(); }) {
    readable_.emplace(loop_, socket_.get(), Watch::For::reading, [this] { read(); });
}

void Link::send(std::string_view message, Payload payload) {
    if (!readable_ || finishing_) return;
    unsent_.push_back(make_payload(frame_head(message, view(payload).size())));
    if (payload) unsent_.push_back(std::move(payload));
    if (!writable_) write();
}

void Link::finish() {
    finishing_ = true;
    if (readable_ && !writable_) write();
}

void Link::write() {
    delivery_.start(delivery_check_interval);
    while (!unsent_.empty()) {
        std::array<iovec, 16> pieces{};
        msghdr message{.msg_iov = pieces.data(), .msg_iovlen = std::min(pieces.size(), unsent_.size())};
        for (std::size_t i = 0; i < message.msg_iovlen; ++i) {
            const std::string_view bytes = view(unsent_[i]).substr(i == 0 ? sent_of_first_ : 0);
            pieces.at(i) = {const_cast<char*>(bytes.data()), bytes.size()};
        }
        const ssize_t count = sendmsg(socket_.get(), &message, MSG_NOSIGNAL | MSG_DONTWAIT);
        if (count < 0 && errno == EAGAIN) {
            if (!writable_) writable_.emplace(loop_, socket_.get(), Watch::For::writing, [this] { write(); });
            return;
        }
        if (count < 0) {
            // The reading side reports it, after any frames that arrived first.
            write_error_ = write_error_ != 0 ? write_error_ : errno;
            unsent_.clear();
        }
        for (sent_of_first_ += count; !unsent_.empty() && sent_of_first_ >= unsent_.front()->size();
             unsent_.pop_front())
            sent_of_first_ -= unsent_.front()->size();
    }
    sent_of_first_ = 0;
    writable_.reset();
    if (finishing_) shutdown(socket_.get(), SHUT_WR);
}

void Link::read() {
    std::array<char, 65536> chunk;
    const ssize_t count = recv(socket_.get(), chunk.data(), chunk.size(), MSG_DONTWAIT);
    if (count < 0 && errno == EAGAIN) return;
    if (count <= 0) {
        const int code = count < 0 ? errno : write_error_;
        if (code == 0 || code == ECONNRESET || code == EPIPE)
            return close({"the connection was closed", true});
        return close({std::generic_category().message(code)});
    }

    const std::shared_ptr<Handlers> handlers = handlers_;
    const auto destroyed = [&] { return handlers.use_count() == 1; };
    try {
        std::string_view input(chunk.data(), count);
        while (!destroyed() && !input.empty())
            if (auto frame = reader_.take(input)) handlers->frame(std::move(*frame));
    } catch (const Error& error) {
        if (!destroyed()) close({error.what()});
    }
}

void Link::check_delivery() {
    const Delivery delivery = delivery_on(socket_.get());
    if (delivery == Delivery::under_way) delivery_.start(delivery_check_interval);
    if (delivery == Delivery::overdue) close({std::generic_category().message(ETIMEDOUT)});
}

void Link::close(const Ending& ending) {
    delivery_.stop();
    readable_.reset();
    writable_.reset();
    unsent_.clear();
    const std::shared_ptr<Handlers> handlers = handlers_;
    handlers->closed(ending);
}

} // namespace muster::shim
