#pragma once

#include "node.hpp"

#include <list>
#include <set>

namespace muster::shim::pmix {

/// Direct modex: one rank's committed values, fetched when a rank on another node asks for one.
class Modex {
public:
    explicit Modex(Node& node);

    void has_committed(Rank rank);
    void has_ended(Rank rank);

    /// What a local rank has committed so far; null if nothing.
    void read(Rank rank, std::function<void(Payload)> then);
    /// Keeps a remote rank's values, for when its node has finished.
    void remember(ProcessId owner, Payload values) { remembered_[owner] = std::move(values); }
    [[nodiscard]] Payload remembered(ProcessId owner) const;

    /// The library's requests that are under way.
    std::set<void*> open_requests;

private:
    /// Another node's request for a value that is not there yet.
    struct PendingGet {
        Fetch request;
        Exchange::Delivered delivered;
        std::optional<Timer> deadline;
    };
    using PendingGets = std::list<std::shared_ptr<PendingGet>>;

    void try_answer(const std::shared_ptr<PendingGet>& pending, bool last_chance);

    Node& node_;
    std::set<Rank> committed_;
    PendingGets pending_;
    std::map<ProcessId, Payload> remembered_;
};

} // namespace muster::shim::pmix
