#include "coordinator_link.hpp"

namespace muster::shim {

CoordinatorLink::CoordinatorLink(Loop& loop, const Identity& self, const Endpoint& coordinator,
                                 Handlers handlers)
    : loop_(loop), handlers_(std::move(handlers)),
      dialer_(loop, self, coordinator_id, coordinator,
              {.connected = [this](ProvenSocket socket,
                                   const std::string& where) { connected(std::move(socket), where); },
               .failed = handlers_.lost}) {}

void CoordinatorLink::connected(ProvenSocket socket, const std::string& where) {
    link_.emplace(
        loop_, std::move(socket),
        Link::Handlers{
            .frame = [this](const Frame& frame) { receive(unpack<ToShim>(frame.message)); },
            .closed = [this,
                       where](const Link::Ending& ending) { handlers_.lost(where + ": " + ending.reason); },
        });
    for (const std::string& message : std::exchange(unsent_, {}))
        link_->send(message);
}

void CoordinatorLink::send(const ToCoordinator& message) {
    if (link_)
        link_->send(pack(message));
    else
        unsent_.push_back(pack(message));
}

void CoordinatorLink::ask(Question question, Answered answered) {
    unanswered_[++requests_] = std::move(answered);
    send(ServiceRequest{requests_, std::move(question)});
}

void CoordinatorLink::receive(ToShim message) {
    // What goes wrong from here on is this shim's fault, not the link's.
    loop_.guard([&] {
        auto* answer = std::get_if<Answer>(&message);
        if (answer == nullptr) return handlers_.message(std::move(message));
        if (auto request = unanswered_.extract(answer->id)) request.mapped()(std::move(*answer));
    });
}

} // namespace muster::shim
