#include <muster/base/tcp.hpp>
#include <muster/net/handshake.hpp>

#include <arpa/inet.h>
#include <sodium.h>
#include <sys/socket.h>

#include <system_error>

namespace muster {
namespace {

constexpr std::array<char, 8> magic{'m', 'u', 's', 't', 'e', 'r', '/', '1'};
constexpr const char* closed_early = "the connection was closed before it was authenticated";

} // namespace

Handshake::Handshake(Loop& loop, const Identity& self, Descriptor socket, std::optional<NodeId> callee,
                     Handlers handlers)
    : loop_(loop), self_(self), socket_(std::move(socket)), callee_(callee), handlers_(std::move(handlers)) {
    own_.greeting = {magic, htonl(number(self.id.step)), htonl(number(self.id.index))};
    randombytes_buf(own_.greeting.nonce.data(), own_.greeting.nonce.size());
    tune_link(socket_.get(), self.timeout);
    if (callee_)
        watch_.emplace(loop_, socket_.get(), Watch::For::writing, [this] { greet(); });
    else
        watch_.emplace(loop_, socket_.get(), Watch::For::reading, [this] { read(); });
}

void Handshake::greet() {
    if (send(&own_.greeting, sizeof(Greeting)))
        watch_.emplace(loop_, socket_.get(), Watch::For::reading, [this] { read(); });
}

void Handshake::read() {
    const ssize_t count =
        recv(socket_.get(), reinterpret_cast<char*>(&theirs_) + received_, sizeof theirs_ - received_, 0);
    if (count < 0 && errno == EAGAIN) return;
    if (count <= 0) return fail(closed_early, false);
    const bool greeted_now = received_ < sizeof(Greeting) && received_ + count >= sizeof(Greeting);
    received_ += count;

    if (greeted_now) {
        if (theirs_.greeting.magic != magic) return fail("another program listens there", true);
        own_.proof = derive(Use::proof, callee_.has_value());
        if (!callee_ && !send(&own_, sizeof own_)) return;
    }
    if (received_ < sizeof theirs_) return;
    if (crypto_verify_32(theirs_.proof.data(), derive(Use::proof, !callee_).data()) != 0 ||
        (callee_ && peer() != *callee_))
        return fail("another step or node listens there", true);
    // The callee drops a caller that is slow, as a suspended one is. The send below would not notice.
    if (char next = 0; callee_ && recv(socket_.get(), &next, 1, MSG_PEEK) == 0)
        return fail(closed_early, false);
    if (callee_ && !send(&own_.proof, sizeof(Proof))) return;
    watch_.reset();
    std::exchange(handlers_.proven, nullptr)(
        {std::move(socket_), derive(Use::frame_key, callee_.has_value()), derive(Use::frame_key, !callee_)},
        peer());
}

Handshake::Proof Handshake::derive(Use use, bool of_caller) const {
    // Whose it is goes into it, so that neither end's proof or frames can be sent back as the other's.
    const struct {
        std::uint32_t label;
        Greeting of_caller;
        Greeting of_callee;
    } transcript{htonl(number(use) + (of_caller ? 0 : 1)), (callee_ ? own_ : theirs_).greeting,
                 (callee_ ? theirs_ : own_).greeting};
    Proof proof{};
    crypto_auth(proof.data(), reinterpret_cast<const unsigned char*>(&transcript), sizeof transcript,
                self_.secret.data());
    return proof;
}

NodeId Handshake::peer() const {
    return {StepNumber{ntohl(theirs_.greeting.step)}, NodeIndex{ntohl(theirs_.greeting.node)}};
}

bool Handshake::send(const void* bytes, std::size_t size) {
    // A new socket always has room for these few bytes. The first send reports a failed connect.
    if (::send(socket_.get(), bytes, size, MSG_NOSIGNAL) == static_cast<ssize_t>(size)) return true;
    const int code = errno;
    fail(std::generic_category().message(code), code == ECONNREFUSED);
    return false;
}

void Handshake::fail(const std::string& reason, bool for_good) {
    watch_.reset();
    socket_ = {};
    std::exchange(handlers_.failed, nullptr)(reason, for_good);
}

} // namespace muster
