#pragma once

#include "client_acceptor.hpp"
#include "library_socket.hpp"
#include "reply.hpp"
#include "request.hpp"

#include <muster/step/ids.hpp>

#include <map>

namespace muster::shim::pmix {

/// One PMIx client, with its connection to the shim and the shim's connection to the library on its behalf.
/// Each message either becomes a call of a handler, or is passed on whole.
class Client {
public:
    struct Handlers {
        std::function<void(Client&, const Request&, const Reply&)> request;
        /// The library has started a step for the client, which is to be told its keys.
        std::function<void(std::string_view nspace, const Reply&)> spawned;
        /// One of these two is called, once.
        std::function<void(Client&)> finalized;
        std::function<void(Client&)> lost;
        /// The cause follows the rank's name. The client is served no further.
        std::function<void(Client&, std::string_view cause)> misbehaved;
        /// It is to destroy the client.
        std::function<void(Client&)> closed;
    };

    /// The caller's format must be known. `task` is the process that Slurm has started for its rank.
    /// `handlers` must outlive this.
    Client(Loop& loop, ClientAcceptor::Caller caller, pid_t task, const LibrarySocket& library,
           const Handlers& handlers);

    [[nodiscard]] Rank rank() const { return Rank{self_->rank}; }
    /// Of the program itself, behind any script. It is looked up when first needed.
    std::optional<pid_t> pid();

private:
    void from_client(const Message& message);
    void client_has_closed();
    void library_has_closed();
    void pass_on(const Message& request);
    void from_library(const Message& message);
    [[nodiscard]] Reply reply_to(std::uint32_t tag) const { return {to_client_, tag, self_}; }

    const Handlers& handlers_;
    std::shared_ptr<const ClientHandshake> self_;
    Format format_;
    PeerSocket peer_;
    pid_t task_;
    std::optional<pid_t> pid_;
    bool has_finalized_ = false;
    bool has_misbehaved_ = false;
    std::map<std::uint32_t, Command> passed_on_; ///< By tag, until the library answers.
    std::shared_ptr<MessageSocket> to_client_;   ///< Null once it has closed.
    MessageSocket to_library_;
};

} // namespace muster::shim::pmix
