#include <muster/base/error.hpp>
#include <muster/base/tcp.hpp>
#include <muster/net/link.hpp>

#include <sys/socket.h>

namespace muster {
namespace {

constexpr std::chrono::seconds delivery_check_interval{1};

} // namespace

Link::Link(Loop& loop, Descriptor socket, Handlers handlers)
    : loop_(loop), socket_(std::move(socket)), handlers_(std::make_shared<Handlers>(std::move(handlers))),
      delivery_(loop, [this] { check_delivery(); }) {
    readable_.emplace(loop_, socket_.get(), Watch::For::reading, [this] { read(); });
    unsent_.emplace(loop_, socket_.get(), [this] { shut_down_if_finished(); });
}

Link::Link(Loop& loop, ProvenSocket proven, Handlers handlers)
    : Link(loop, std::move(proven.socket), std::move(handlers)) {
    signer_.emplace(proven.sending);
    verifier_.emplace(proven.receiving);
}

void Link::send(std::string_view message, Payload payload) {
    if (!unsent_ || finishing_) return;
    const std::string head =
        frame_head(signer_ ? signer_->sign(message, view(payload)) : message, view(payload).size());
    unsent_->send(head, std::move(payload));
    delivery_.start(delivery_check_interval);
}

void Link::finish() {
    finishing_ = true;
    shut_down_if_finished();
}

void Link::shut_down_if_finished() {
    if (!finishing_ || !unsent_ || unsent_->size() > 0) return;
    shutdown(socket_.get(), SHUT_WR);
    delivery_.start(delivery_check_interval);
}

void Link::read() {
    std::array<char, 65536> chunk;
    const ssize_t count = recv(socket_.get(), chunk.data(), chunk.size(), MSG_DONTWAIT);
    if (count < 0 && errno == EAGAIN) return;
    if (count <= 0) {
        const int code = count < 0 ? errno : unsent_->error();
        if (code == 0 || code == ECONNRESET || code == EPIPE)
            return close({"the connection was closed", true});
        return close({std::generic_category().message(code)});
    }

    const std::shared_ptr<Handlers> handlers = handlers_;
    const auto destroyed = [&] { return handlers.use_count() == 1; };
    try {
        std::string_view input(chunk.data(), count);
        while (!destroyed() && !input.empty())
            if (auto frame = reader_.take(input)) {
                if (verifier_) verifier_->verify(*frame);
                handlers->frame(std::move(*frame));
            }
    } catch (const Error& error) {
        if (!destroyed()) close({error.what()});
    }
}

void Link::check_delivery() {
    const Delivery delivery = delivery_on(socket_.get());
    if (delivery == Delivery::under_way || unsent_->size() > 0) delivery_.start(delivery_check_interval);
    if (delivery == Delivery::overdue) close({std::generic_category().message(ETIMEDOUT)});
}

void Link::close(const Ending& ending) {
    delivery_.stop();
    readable_.reset();
    unsent_.reset();
    const std::shared_ptr<Handlers> handlers = handlers_;
    handlers->closed(ending);
}

} // namespace muster
