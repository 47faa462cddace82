#include "client.hpp"

#include <muster/base/error.hpp>

#include <sys/socket.h>

#include <cstring>

namespace muster::shim::pmi {
namespace {

constexpr std::size_t max_unread = std::size_t{16} << 20;

} // namespace

Client::Client(Loop& loop, RankStates& rank_states, Rank rank, int socket, Handler handler)
    : loop_(loop), rank_states_(rank_states), rank_(rank), socket_(socket), handler_(std::move(handler)),
      unsent_(loop, socket) {
    const int on = 1;
    if (setsockopt(socket_, SOL_SOCKET, SO_PASSCRED, &on, sizeof on) != 0)
        throw system_failure("cannot set up the PMI socket of rank {}", number(rank_));
    readable_.emplace(loop_, socket_, Watch::For::reading, [this] { read(); });
}

bool Client::read() {
    std::array<char, 16384> chunk;
    iovec data{chunk.data(), chunk.size()};
    alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(ucred))> control{};
    msghdr message{
        .msg_iov = &data, .msg_iovlen = 1, .msg_control = control.data(), .msg_controllen = control.size()};
    const ssize_t count = recvmsg(socket_, &message, MSG_DONTWAIT);
    if (count < 0 && errno == EAGAIN) return false;
    if (count <= 0) {
        readable_.reset();
        lose_program();
        return false;
    }
    // The kernel never puts two senders' bytes into one read.
    ucred sender{};
    std::memcpy(&sender, control.data() + CMSG_LEN(0), sizeof sender);
    sender_ = sender.pid;

    try {
        for (std::string_view input(chunk.data(), count); !input.empty();)
            if (const auto request = reader_.take(input)) handler_(*this, *request);
        if (unsent_.size() > max_unread) throw Error("the answers to the earlier ones are still unread");
    } catch (const Error& error) {
        readable_.reset();
        rank_states_.misbehaved(rank_, formatted("sent a bad PMI request: {}", error.what()));
    }
    return readable_.has_value();
}

void Client::connect() {
    // MPICH initializes again for a session that begins after the last has ended.
    if (program_ && program_->pid == sender_) return;
    if (program_)
        throw Error("a second program has initialized, and the first (process {}) has not finalized",
                    program_->pid);
    program_.emplace(sender_);
    rank_states_.connected(rank_);

    const auto has_ended = [this, pid = sender_] {
        // Its last words may be an abort or a finalize.
        const auto is_current = [&] { return program_ && program_->pid == pid; };
        while (is_current() && readable_ && read()) {
        }
        if (is_current()) lose_program();
    };
    if (program_->process)
        program_->ending.emplace(loop_, program_->process.get(), Watch::For::reading, has_ended);
    else
        loop_.post(has_ended);
}

void Client::finalize() {
    if (!program_) return;
    program_.reset();
    rank_states_.finalized(rank_);
}

void Client::lose_program() {
    if (!program_) return;
    program_.reset();
    rank_states_.lost(rank_);
}

Reply::Reply(Client& client, const Message& request, std::string command)
    : client_(&client), head_{request.protocol, std::move(command)} {
    // By this a client of PMI-2 finds the thread that has asked.
    if (find(request, "thrid")) head_.fields.push_back({"thrid", require(request, "thrid")});
}

void Reply::operator()(Fields fields) const {
    Message message = with_code(0);
    std::move(fields.begin(), fields.end(), std::back_inserter(message.fields));
    if (const auto text = format_message(message)) return client_->send(*text);
    refuse("value_does_not_fit_the_protocol");
}

void Reply::refuse(std::string_view why) const {
    Message message = with_code(-1);
    message.fields.push_back({head_.protocol == Protocol::pmi1 ? "msg" : "errmsg", std::string(why)});
    client_->send(format_message(message).value());
}

void Reply::give(const std::optional<std::string>& value) const {
    if (head_.protocol == Protocol::pmi1)
        return value ? (*this)({{"value", *value}}) : refuse("key_not_found");
    (*this)(value ? Fields{{"found", "TRUE"}, {"value", *value}} : Fields{{"found", "FALSE"}});
}

Message Reply::with_code(int code) const {
    Message message = head_;
    message.fields.push_back({"rc", std::to_string(code)});
    return message;
}

} // namespace muster::shim::pmi
