#pragma once

#include "collectives.hpp"
#include "known_steps.hpp"
#include "mesh.hpp"
#include "tasks/rank_states.hpp"

namespace muster::shim {

/// Moves ranks' data between the nodes of a universe, for whichever protocol asks.
class Exchange {
public:
    using Delivered = std::function<void(Outcome, Payload)>;

    Exchange(Loop& loop, const Identity& self, const std::optional<PortRange>& ports,
             CoordinatorLink& coordinator, KnownSteps& steps, RankStates& rank_states);

    [[nodiscard]] Mesh& mesh() { return mesh_; }
    /// Opens the link that the whole step's collectives need, while the ranks are still starting.
    void prepare();

    /// A barrier among all members, however they spell the set. A timeout of 0 is none.
    void enter(Collectives::Name name, Protocol protocol, std::uint32_t timeout_seconds,
               Collectives::Call call);
    void fail_collectives() { collectives_.close(); }

    /// Asks the node of the rank in `request` for its data. One that has finished has none.
    void fetch(StepNumber step, Fetch request, Delivered delivered);
    /// Answers other nodes' fetches.
    std::function<void(const Fetch&, Delivered)> provide;

    /// Drops what is kept for a step that has ended.
    void forget(StepNumber step);

private:
    void enter_known(const Collectives::Name& name, Protocol protocol, std::uint32_t timeout_seconds,
                     Collectives::Call call);
    void receive(NodeId from, const ToPeer& message, Payload payload);
    void node_has_finished(NodeId node);

    Loop& loop_;
    NodeId self_;
    KnownSteps& steps_;
    RankStates& rank_states_;
    MapOfStep map_of_;
    Mesh mesh_;
    Collectives collectives_;
    std::map<std::pair<NodeId, std::uint32_t>, Delivered> fetches_;
    std::uint32_t fetch_count_ = 0;
};

} // namespace muster::shim
