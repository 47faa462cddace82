#pragma once

#include <muster/net/link.hpp>
#include <muster/protocol/launch_message.hpp>

namespace muster {

/// The coordinator's name in a handshake. A shim that does not know its node's index uses this index too.
constexpr NodeId coordinator_id{StepNumber{UINT32_MAX}, NodeIndex{UINT32_MAX}};

/// What one end of a link brings to each handshake.
struct Identity {
    Secret secret{};
    NodeId id;
    std::chrono::seconds timeout{};
};

/// Both ends prove that they know the secret, each over the other's fresh random number:
///
///   caller -> greeting      callee -> greeting, proof      caller -> proof
///
/// All sizes are fixed, so nothing of an unknown caller's is parsed, and it costs a few hundred bytes. The
/// keys for the link's frames come from the same numbers.
class Handshake {
public:
    struct Handlers {
        std::function<void(ProvenSocket, NodeId peer)> proven;
        /// `for_good` if nobody, or somebody else, listens there.
        std::function<void(const std::string& reason, bool for_good)> failed;
    };

    /// As the caller of `callee`, on a socket that may still be connecting; or else as the callee. A handler
    /// is called once, and may destroy the handshake.
    Handshake(Loop& loop, const Identity& self, Descriptor socket, std::optional<NodeId> callee,
              Handlers handlers);

private:
    struct Greeting {
        std::array<char, 8> magic;
        std::uint32_t step;
        std::uint32_t node;
        std::array<unsigned char, 16> nonce;
    };
    using Proof = std::array<unsigned char, 32>;
    struct Statement {
        Greeting greeting;
        Proof proof;
    };

    enum class Use : std::uint32_t { proof = 1, frame_key = 3 };

    void greet();
    void read();
    [[nodiscard]] Proof derive(Use use, bool of_caller) const;
    [[nodiscard]] NodeId peer() const;
    bool send(const void* bytes, std::size_t size);
    void fail(const std::string& reason, bool for_good);

    Loop& loop_;
    Identity self_;
    Descriptor socket_;
    std::optional<NodeId> callee_;
    Handlers handlers_;
    Statement own_{};
    Statement theirs_{};
    std::size_t received_ = 0;
    std::optional<Watch> watch_;
};

} // namespace muster
