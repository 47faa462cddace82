#pragma once

#include "client_handshake.hpp"
#include "message_socket.hpp"

#include <span>
#include <vector>

namespace muster::shim::pmix {

/// The answer that a client is owed. It is given exactly once: an error if the last copy is dropped first,
/// since a lost answer is a hung job. If the client has gone, it goes nowhere.
class Reply {
public:
    struct Values {
        Proc owner;
        std::string_view entries;
    };
    /// `keys` are from pack_job_keys().
    struct Step {
        std::string nspace;
        Payload keys;
    };

    Reply(std::weak_ptr<MessageSocket> socket, std::uint32_t tag,
          std::shared_ptr<const ClientHandshake> client);

    [[nodiscard]] const ClientHandshake& client() const { return *owed_->client; }
    [[nodiscard]] Format format() const { return owed_->format; }

    /// Any request can be answered with an error, and most with success alone.
    void operator()(pmix_status_t status) const;
    void initialized(const Step& own) const;
    void spawned(const Step& child) const;
    void connected(std::span<const Step> others) const;
    void got(std::span<const Values> values) const;
    void refreshed(std::string_view entries) const;
    void constructed(pmix_status_t status, std::span<const Proc> members,
                     std::optional<std::uint64_t> context) const;
    void resolved_peers(std::span<const Proc> peers) const;
    void resolved_nodes(std::string_view hosts) const;
    void controlled(pmix_status_t status) const;

private:
    struct Owed {
        Owed(std::weak_ptr<MessageSocket> to, std::uint32_t request,
             std::shared_ptr<const ClientHandshake> of);
        Owed(const Owed&) = delete;
        Owed& operator=(const Owed&) = delete;
        ~Owed();
        void send(std::string_view body, Payload payload = nullptr);

        std::weak_ptr<MessageSocket> socket; ///< Empty once the answer is given.
        std::uint32_t tag;
        std::shared_ptr<const ClientHandshake> client;
        Format format;
    };

    [[nodiscard]] Writer begin(pmix_status_t status = PMIX_SUCCESS) const;

    std::shared_ptr<Owed> owed_;
};

} // namespace muster::shim::pmix
