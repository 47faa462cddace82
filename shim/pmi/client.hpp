#pragma once

#include "pmi_message.hpp"
#include "tasks/rank_states.hpp"

#include <muster/base/process.hpp>
#include <muster/net/send_queue.hpp>

namespace muster::shim::pmi {

/// The far end of one task's PMI_FD. Most tasks never use it, and a script may run several programs on it in
/// turn. So a connection, to RankStates, is not the socket: it lasts from one program's init to its finalize.
class Client {
public:
    /// An Error that it throws ends the step, as the rank's fault.
    using Handler = std::function<void(Client&, const Message&)>;

    /// `socket` must outlive this, and nothing may have been written to its other end yet.
    Client(Loop& loop, RankStates& rank_states, Rank rank, int socket, Handler handler);

    [[nodiscard]] Rank rank() const { return rank_; }
    [[nodiscard]] bool is_connected() const { return program_.has_value(); }

    /// Connects the process that has sent the current request.
    void connect();
    void finalize();
    /// Never blocks.
    void send(std::string_view text) { unsent_.send(text); }

private:
    /// A wrapper script keeps the socket open, so a program's death shows only here.
    struct Program {
        explicit Program(pid_t id) : pid(id), process(watch_process(id)) {}
        pid_t pid;
        Descriptor process;
        std::optional<Watch> ending;
    };

    /// Says whether there may be more to read.
    bool read();
    void lose_program();

    Loop& loop_;
    RankStates& rank_states_;
    Rank rank_;
    int socket_;
    Handler handler_;
    RequestReader reader_;
    pid_t sender_ = 0;
    std::optional<Program> program_;
    SendQueue unsent_;
    std::optional<Watch> readable_;
};

/// The way back to the sender of a request. It can be kept until the answer is known.
class Reply {
public:
    Reply(Client& client, const Message& request, std::string command);

    [[nodiscard]] Rank rank() const { return client_->rank(); }

    void operator()(Fields fields = {}) const;
    /// `why` has no spaces.
    void refuse(std::string_view why) const;
    /// Answers any kind of get.
    void give(const std::optional<std::string>& value) const;

private:
    [[nodiscard]] Message with_code(int code) const;

    Client* client_;
    Message head_;
};

} // namespace muster::shim::pmi
