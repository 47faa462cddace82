#pragma once

#include "client_acceptor.hpp"
#include "interposition.hpp"
#include "node.hpp"
#include "pmix/buffer.hpp"
#include "tasks/cleanup_list.hpp"
#include "wire.hpp"

#include <deque>
#include <set>
#include <unordered_map>

namespace muster::shim::pmix {

/// Follows the conversation between the library and each client, and tells RankStates and the clean-up list
/// what the library keeps to itself: when a connection ends, who waits for whom, and which files are to be
/// removed.
class Clients final : public SocketObserver {
public:
    /// `committed` is called once the library has stored what a rank has committed.
    Clients(Node& node, CleanupList& cleanup, std::function<void(Rank)> committed);

    /// Hands the connection to the library if it is one of this node's ranks.
    void admit(Descriptor socket, const ClientHandshake& handshake);

    void has_read(int fd, std::span<char> bytes) noexcept override;
    bool will_write(int fd, std::span<const iovec> pieces) noexcept override;
    void will_close(int fd) noexcept override;

private:
    /// A request that has not been answered.
    struct Pending {
        RankStates::Waiter waiter;
        bool is_commit = false;
        std::vector<pmix_proc_t> members_for_reply; ///< Of a group whose reply needs translating.
        std::string own_reply;                      ///< To be sent in place of the library's.
    };

    struct Client {
        ClientHandshake self;
        /// The library reads a header, and then its message, each into one piece of memory.
        std::optional<Header> header;
        std::size_t received = 0;
        std::map<std::uint32_t, Pending> pending;
    };

    void admit_next();
    void note_request(int fd, Client& client, std::uint32_t tag, std::span<char> message);
    void note_group_request(Client& client, std::uint32_t tag, std::span<char> message);
    [[nodiscard]] RankStates::Waiter waiter_in(const Client& client, std::span<const pmix_proc_t> members);

    Node& node_;
    CleanupList& cleanup_;
    std::function<void(Rank)> committed_;
    std::unordered_map<int, Client> clients_;

    std::deque<std::pair<Descriptor, ClientHandshake>> queue_;
    std::set<int> starting_; ///< Connections that have not been sent the job's keys yet.
    std::string starting_store_;
};

} // namespace muster::shim::pmix
