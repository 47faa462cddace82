#pragma once

#include "collectives.hpp"
#include "coordinator_link.hpp"
#include "mesh.hpp"

namespace muster::shim {

/// Moves ranks' data between the nodes of a universe, for whichever protocol asks.
class Exchange {
public:
    /// Collectives of different kinds, or with different tags, can run at once among the same ranks.
    struct Collective {
        std::string_view kind;
        ProcessSet members;
        std::string tag;
    };
    using Gathered = std::function<void(Outcome, const Collectives::Result&)>;
    using Delivered = std::function<void(Outcome, Payload)>;

    /// `own` must outlive this.
    Exchange(Loop& loop, const Identity& self, const std::optional<PortRange>& ports,
             const StepDescription& own, CoordinatorLink& coordinator);

    [[nodiscard]] Mesh& mesh() { return mesh_; }
    /// Opens the link that the whole step's collectives need, while the ranks are still starting.
    void prepare();

    /// Calls `then` when step() knows all of `steps`, or with false if the universe has no such step.
    void learn(const std::vector<StepNumber>& steps, std::function<void(bool known)> then);
    void learn(const StepDescription& step) { others_.try_emplace(step.number, step); }
    [[nodiscard]] const StepDescription& step(StepNumber number) const;

    /// Call once all of this node's members have entered. It is a barrier among all members' nodes.
    void gather(const Collective& collective, Payload contribution, const Gathered& gathered);

    /// Asks the node of `owner` for its data. One that has finished has none.
    void fetch(ProcessId owner, std::string key, std::uint32_t timeout_seconds, Delivered delivered);
    /// Answers other nodes' fetches.
    std::function<void(const Fetch&, Delivered)> provide;

private:
    [[nodiscard]] const TreePlace& place_among(const ProcessSet& members);
    void receive(NodeId from, const ToPeer& message, Payload payload);
    void node_has_finished(NodeId node);

    NodeId self_;
    const StepDescription& own_;
    CoordinatorLink& coordinator_;
    Mesh mesh_;
    Collectives collectives_;
    std::map<StepNumber, StepDescription> others_;
    std::map<ProcessSet, TreePlace> places_;
    std::map<std::pair<NodeId, std::uint32_t>, Delivered> fetches_;
    std::uint32_t fetch_count_ = 0;
};

std::vector<StepNumber> steps_of(const ProcessSet& set);

} // namespace muster::shim
