#pragma once

#include <muster/net/loop.hpp>
#include <muster/protocol/messages.hpp>

#include <list>

namespace muster::shim {

/// What the node's ranks are doing, whichever protocol they speak, and which of it is a failure.
class RankStates {
    struct Entry {
        Wait wait;
        Rank rank;
        bool is_new = true;
        bool is_abandoned = false; ///< The rank has finalized instead of waiting for the answer.
    };

public:
    struct Handlers {
        std::function<void(const ToCoordinator&)> report;
        /// A task has ended, or a connection has closed.
        Callback changed;
        /// Whether the task has exited, so that ended() is sure to follow.
        std::function<bool(Rank)> has_exited;
    };

    /// For as long as it exists, a rank is waiting.
    using Waiter = std::shared_ptr<void>;

    /// `ranks` are in ascending order.
    RankStates(Loop& loop, std::string host, const std::vector<Rank>& ranks, Handlers handlers);

    // Each connection to the shim ends with either finalized() or lost().
    void connected(Rank rank);
    void finalized(Rank rank);
    void lost(Rank rank);
    void aborted(Rank rank, int code, std::string_view message);
    /// For a rank that cannot go on, as after a malformed request.
    void misbehaved(Rank rank, std::string_view what);
    void ended(Rank rank, int wait_status);

    [[nodiscard]] Waiter waits_in_collective(Rank rank, ProcessSet members, Protocol protocol);
    /// The rank has left a collective that does not count it, as after a timeout.
    void has_withdrawn(Rank rank, const ProcessSet& members);
    [[nodiscard]] Waiter waits_for_value(Rank rank, ProcessId owner);

    [[nodiscard]] bool has(Rank rank) const { return states_.contains(rank); }
    [[nodiscard]] bool has_ended(Rank rank) const { return states_.at(rank).wait_status.has_value(); }
    [[nodiscard]] bool has_initialized(Rank rank) const { return states_.at(rank).initialized; }
    /// Running tasks that have no connection.
    [[nodiscard]] RankSet late() const;
    [[nodiscard]] bool any_connected() const;
    /// All tasks have ended, and what became of each is known.
    [[nodiscard]] bool all_ended() const { return ended_ == states_.size() && disconnected_.empty(); }
    void report_exits();

private:
    struct State {
        std::uint32_t connections = 0;
        bool initialized = false;
        bool lost = false;
        std::optional<int> wait_status;
        std::map<ProcessSet, std::uint32_t> collectives;
        /// Those in which the rank was still waiting when it finalized.
        std::vector<ProcessSet> abandoned;
    };

    void update(Rank rank);
    void confirm_disconnection();
    void fail_disconnected(Rank rank);
    void note_exit(Rank rank);
    void retract_abandoned_collectives();
    void fail(Rank rank, int status, std::string_view what);
    Waiter begin_wait(Rank rank, Wait wait);
    void report_waits();

    std::string host_;
    Handlers handlers_;
    std::map<Rank, State> states_;
    std::size_t ended_ = 0;
    bool failed_ = false;

    /// Ranks of which only one of the task and its connection has ended, earliest first.
    std::vector<Rank> disconnected_;
    Timer confirmation_;
    std::vector<RankExit> exits_;
    Timer exit_report_;
    std::list<Entry> waits_;
    std::map<Wait, Rank> reported_waits_;
    Timer wait_report_;
};

} // namespace muster::shim
