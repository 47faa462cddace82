#include <muster/base/error.hpp>
#include <muster/base/tcp.hpp>
#include <muster/base/text.hpp>
#include <muster/net/dialer.hpp>

#include <algorithm>

namespace muster {

using namespace std::chrono_literals;

Dialer::Dialer(Loop& loop, const Identity& self, NodeId callee, const Endpoint& endpoint, Handlers handlers)
    : loop_(loop), self_(self), callee_(callee), port_(endpoint.port), handlers_(std::move(handlers)),
      next_(loop, [this] { try_next(); }), deadline_(loop, [this] { give_up(); }) {
    for (const std::string& host : endpoint.hosts)
        attempts_.emplace_back().host = host;
    next_.start(0ms);
    deadline_.start(self.timeout - 500ms); // Leaves time to report it within the timeout.
}

void Dialer::try_next() {
    if (std::all_of(attempts_.begin(), attempts_.end(),
                    [](const Attempt& attempt) { return attempt.refused; }))
        return give_up();
    next_.start(250ms);
    Attempt& attempt = *std::next(attempts_.begin(), static_cast<std::ptrdiff_t>(turn_++ % attempts_.size()));
    if (!attempt.handshake && !attempt.refused) begin(attempt);
}

void Dialer::begin(Attempt& attempt) {
    const auto failed = [this, &attempt](const std::string& reason, bool for_good) {
        attempt.handshake.reset();
        attempt.reason = reason;
        attempt.refused = for_good;
        if (!for_good && turn_ >= attempts_.size()) return;
        next_.stop();
        next_.start(0ms);
    };
    const auto proven = [this, &attempt](ProvenSocket socket, NodeId /*callee*/) {
        const std::string where = formatted("{} port {}", attempt.host, port_);
        stop();
        std::exchange(handlers_.connected, nullptr)(std::move(socket), where);
    };
    if (Descriptor socket = begin_connecting(attempt.host, port_))
        attempt.handshake.emplace(loop_, self_, std::move(socket), callee_,
                                  Handshake::Handlers{proven, failed});
    else
        failed(std::generic_category().message(errno), errno == ECONNREFUSED);
}

void Dialer::give_up() {
    std::vector<std::string> failures;
    for (const Attempt& attempt : attempts_)
        failures.push_back(formatted("{} port {}: {}", attempt.host, port_, attempt.reason));
    stop();
    std::exchange(handlers_.failed, nullptr)(join(failures, "; "));
}

void Dialer::stop() {
    attempts_.clear();
    next_.stop();
    deadline_.stop();
}

} // namespace muster
