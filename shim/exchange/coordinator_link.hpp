#pragma once

#include <muster/net/dialer.hpp>
#include <muster/net/link.hpp>
#include <muster/protocol/messages.hpp>

namespace muster::shim {

/// A shim's link to the coordinator. Messages can be sent at once; they go when it is connected.
class CoordinatorLink {
public:
    struct Handlers {
        std::function<void(ToShim)> message; ///< All but answers.
        std::function<void(const std::string& where_and_why)> lost;
    };
    using Answered = std::function<void(Answer)>;

    CoordinatorLink(Loop& loop, const Identity& self, const Endpoint& coordinator, Handlers handlers);

    [[nodiscard]] bool has_connected() const { return link_.has_value(); }
    void send(const ToCoordinator& message);
    void ask(Question question, Answered answered);

private:
    void connected(ProvenSocket socket, const std::string& where);
    void receive(ToShim message);

    Loop& loop_;
    Handlers handlers_;
    std::vector<std::string> unsent_;
    std::map<std::uint32_t, Answered> unanswered_;
    std::uint32_t requests_ = 0;
    Dialer dialer_;
    std::optional<Link> link_;
};

} // namespace muster::shim
