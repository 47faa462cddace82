#include "client.hpp"

#include "translation.hpp"

#include <muster/base/error.hpp>

#include <netinet/in.h>
#include <netinet/tcp.h>

namespace muster::shim::pmix {
namespace {

void switch_on(int socket, int option) {
    const int on = 1;
    setsockopt(socket, IPPROTO_TCP, option, &on, sizeof on);
}

} // namespace

Client::Client(Loop& loop, ClientAcceptor::Caller caller, pid_t task, const LibrarySocket& library,
               const Handlers& handlers)
    : handlers_(handlers), self_(std::make_shared<const ClientHandshake>(std::move(caller.handshake))),
      format_(format_of(*self_).value()), peer_(caller.peer), task_(task),
      to_client_(std::make_shared<MessageSocket>(
          loop, std::move(caller.socket), handshake_accepted, 0,
          MessageSocket::Handlers{[this](const Message& message) { from_client(message); },
                                  [this] { client_has_closed(); }})),
      to_library_(
          loop, library.connect(), handshake_for_library(*self_), handshake_accepted.size(),
          {[this](const Message& message) { from_library(message); }, [this] { library_has_closed(); }}) {
    switch_on(to_client_->socket(), TCP_NODELAY);
}

std::optional<pid_t> Client::pid() {
    if (!pid_) pid_ = holder_of(peer_, task_);
    return pid_;
}

/// The library is left to close its end, since it complains if a write of its own finds the socket closed.
void Client::client_has_closed() {
    to_client_.reset();
    to_library_.finish();
    if (!has_finalized_) handlers_.lost(*this);
}

void Client::library_has_closed() {
    if (to_client_ && !has_finalized_) {
        handlers_.misbehaved(*this, "was disconnected by the shim's OpenPMIx");
        handlers_.lost(*this);
    }
    handlers_.closed(*this);
}

void Client::from_client(const Message& message) {
    // An empty message is a heartbeat, which nobody watches.
    if (has_misbehaved_ || message.body.empty()) return;
    std::optional<Request> request;
    try {
        request = parse_request(message.body, *self_);
        if (!request) return pass_on(message);
    } catch (const Error& error) {
        has_misbehaved_ = true;
        return handlers_.misbehaved(
            *this, formatted("has sent a PMIx request that cannot be served: {}", error.what()));
    }
    handlers_.request(*this, *request, reply_to(message.tag));
}

void Client::pass_on(const Message& request) {
    const Command command = command_of(request.body, format_);
    const std::optional<std::string> body =
        format_ == Format::v3 ? request_from_v3(request.body) : request.body;
    if (!body) return reply_to(request.tag)(PMIX_ERR_NOT_SUPPORTED);
    to_library_.send(request.tag, *body);
    // This request gets no reply, so the kernel would put off its ACK for 40 ms, and the client's next
    // request would wait for that. Open MPI sends one in MPI_Finalize.
    if (command == Command::deregister_events) return switch_on(to_client_->socket(), TCP_QUICKACK);
    passed_on_[request.tag] = command;
    if (command == Command::finalize && !std::exchange(has_finalized_, true)) handlers_.finalized(*this);
}

void Client::from_library(const Message& message) {
    if (!to_client_) return;
    const auto request = passed_on_.extract(message.tag);
    if (request && request.mapped() == Command::spawn) {
        Reader in(message.body);
        const auto status = static_cast<pmix_status_t>(in.number(PMIX_STATUS));
        if (status == PMIX_SUCCESS) return handlers_.spawned(in.text(), reply_to(message.tag));
        return reply_to(message.tag)(status);
    }
    if (format_ == Format::v41) return to_client_->send(message.tag, message.body);
    if (request) return to_client_->send(message.tag, reply_to_v3(request.mapped(), message.body));
    if (message.tag == event_tag) to_client_->send(message.tag, event_to_v3(message.body));
}

} // namespace muster::shim::pmix
