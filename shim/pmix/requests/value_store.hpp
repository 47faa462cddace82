#pragma once

#include <muster/protocol/frame.hpp>
#include <muster/step/ids.hpp>

#include <deque>
#include <functional>
#include <map>
#include <unordered_map>

namespace muster::shim::pmix {

/// The values that this node's ranks have committed, and those that it has been sent of other ranks.
///
/// They travel between nodes as records, and stay in the buffer in which they came. Each has its owner's
/// count of changes, so that a late copy never replaces a newer one. A fence that collects nothing still
/// carries the names of keys that were overwritten after another node was given them, so no read after any
/// fence is outdated.
class ValueStore {
public:
    /// `changed` is called when find() has something else for a rank of the own step.
    ValueStore(StepNumber own, const std::vector<Rank>& local_ranks, std::function<void(Rank)> changed);

    /// Adds to what the rank's earlier programs have committed.
    void commit(Rank rank, std::string_view for_own_node, std::string_view for_other_nodes);
    /// What this node's ranks may see. It is good until the next change.
    [[nodiscard]] std::optional<std::string_view> find(ProcessId owner) const;
    [[nodiscard]] std::optional<std::string_view> for_other_nodes(Rank local) const;
    /// Any rank of the step whose values are here and have this key.
    [[nodiscard]] std::optional<Rank> owner_of(StepNumber step, std::string_view key) const;

    /// Appends a record of a local rank's values, if it has any.
    void give(Rank rank, std::string& records);
    /// Appends a record of the keys that other nodes must drop, unless the whole step has been told.
    void give_overwritten(Rank rank, bool to_whole_step, std::string& records) const;

    /// Takes in records. Throws Error if they are malformed.
    void absorb(const Payload& records, bool reached_whole_step = false);
    /// The entries of the one record in a fetch's answer, unless something newer is known.
    [[nodiscard]] std::optional<std::string_view> if_current(const Payload& record) const;
    /// The step's values stay readable until several more have been disconnected. After that they are fetched
    /// anew.
    void disconnected(StepNumber step);

private:
    struct Committed {
        Payload for_own_node;
        Payload for_other_nodes;
        std::uint32_t version = 0; ///< 0 before the first commit.
        bool was_given = false;
        std::string overwritten; ///< Entries that name keys, since it was first given.
        std::uint32_t version_overwritten = 0;
        std::uint32_t version_told = 0;
    };
    struct Copy {
        Payload buffer;
        std::string_view entries;
        std::uint32_t version = 0;
    };

    [[nodiscard]] const Copy* copy_of(ProcessId owner) const;

    StepNumber own_;
    std::function<void(Rank)> changed_;
    std::map<Rank, Committed> local_;
    std::map<StepNumber, std::unordered_map<Rank, Copy>> remote_;
    std::deque<StepNumber> disconnected_; ///< Oldest first.
};

} // namespace muster::shim::pmix
