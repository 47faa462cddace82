#pragma once

#include "collective_tree.hpp"

#include <muster/protocol/frame.hpp>

namespace muster::shim {

/// Barriers and all-gathers among ranks, for whichever protocol they speak. It has no clock and no socket.
///
/// The collectives of one name are a series, of which one run is open at a time. A node enters that run when
/// each of its members has a call waiting. Contributions go up a tree, and their concatenation comes down.
///
/// A call that times out is withdrawn, all the way up the tree, so the run then waits for the rank's next
/// call. If the run completes before the withdrawal gets there, the rank has been counted, and its next call
/// returns at once with that result. Either way, a rank's nth success is the same run as every other
/// member's.
class Collectives {
public:
    /// Collectives of different kinds, or with different tags, can run at once among the same ranks.
    struct Name {
        std::string_view kind;
        ProcessSet members;
        std::string tag;
    };
    struct Result {
        Payload data;              ///< All contributions, in no particular order.
        std::uint64_t context = 0; ///< The same on all nodes, never 0, and of no other run in the universe.
        bool is_root = false;      ///< True on one of the nodes.
    };
    struct Call {
        Rank rank{};
        /// Appends the rank's contribution. It is called when the node enters, and again after a withdrawal.
        std::function<void(std::string&)> contribute;
        /// Takes in the result for the whole node. It is called for one of the node's calls, before any is
        /// done.
        std::function<void(const Result&)> absorb;
        /// Called exactly once, perhaps from within enter().
        std::function<void(Outcome, std::uint64_t context)> done;
    };
    using SeriesId = decltype(CollectiveId::series);
    struct Ticket {
        SeriesId series{};
        Rank rank{};
        std::uint64_t serial = 0;
    };
    using Send = std::function<void(NodeId, const ToPeer&, Payload)>;

    /// `map_of` must know the members' steps whenever enter() is called.
    Collectives(NodeId self, MapOfStep map_of, Send send)
        : self_(self), map_of_(std::move(map_of)), send_(std::move(send)) {}

    /// The outcome is not_found if a member does not exist, or if the caller is none.
    Ticket enter(const Name& name, Call call);
    /// Ends the call with timed_out, unless it is done.
    void withdraw(const Ticket& ticket);

    void receive(NodeId from, const Gather& message, Payload data);
    void receive(NodeId from, const Withdraw& message);
    void receive(const Release& message, const Payload& data);

    /// Fails all calls, and begins every series afresh without the ranks that are `lost` by now. Every node
    /// must be told the same, in its own time.
    void start_epoch(std::uint32_t epoch, ProcessSet lost);
    /// Fails all calls, and all further ones.
    void close();
    /// Drops the series that have a member in a step that has ended, unless a call still waits there.
    void forget(StepNumber step);

private:
    struct Completed {
        Result result;
        bool is_absorbed = false;
    };
    struct Series {
        std::optional<TreePlace> place; ///< Once a local member has called.
        std::vector<StepNumber> steps;
        bool has_tag = false;
        std::uint32_t sequence = 0;
        bool has_gathered = false; ///< The parent has this subtree's contribution.
        /// By rank and serial, oldest first. Only ranks that have a call are here.
        std::map<Rank, std::map<std::uint64_t, Call>> calls;
        std::map<NodeId, Payload> children;
        /// For the ranks whose withdrawal came too late.
        std::map<Rank, std::shared_ptr<Completed>> unclaimed;
    };
    using Key = std::pair<std::uint32_t, SeriesId>; ///< With the epoch. A child may be in a later one.

    Series& series_at(const Key& key);
    /// Null if the run is over.
    Series* open_run(const CollectiveId& id);
    void advance(const Key& key, Series& series);
    void complete(Key key, Series& series, const Result& result);
    static void finish(const Call& call, Completed& run);

    NodeId self_;
    MapOfStep map_of_;
    Send send_;
    std::uint32_t epoch_ = 0;
    ProcessSet lost_;
    bool closed_ = false;
    std::map<Key, Series> series_;
    /// The counts of idle series that have a tag. A program may make up a new tag for every run.
    std::map<Key, std::uint32_t> idle_;
    std::uint64_t calls_ = 0;
    std::uint64_t contexts_ = 0;
};

} // namespace muster::shim
