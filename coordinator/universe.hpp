#pragma once

#include "connected_steps.hpp"
#include "init_watchdog.hpp"
#include "names.hpp"
#include "spawner.hpp"
#include "wait_graph.hpp"

#include <set>

namespace muster::coordinator {

/// The steps that can reach each other, and what they share: names, the fabric key, and failures.
class Universe {
public:
    /// Tells an srun which status to exit with.
    using Dismiss = std::function<void(int status)>;

    Universe(Loop& loop, std::string socket_name);

    /// Throws Error if the step may not join.
    Plan admit(Launcher launcher, JoinRequest request, Dismiss dismiss);
    /// With nothing if srun has died.
    void srun_is_done(StepNumber number, std::optional<int> slurm_status);

    /// Null once the step has ended.
    [[nodiscard]] Step* find(StepNumber step);

    /// Ends `culprit`, its spawn tree and the steps connected to them, unless they are ending already.
    void fail(StepNumber culprit, const Failure& failure);
    void note_connection(const Connection& connection);

    void note(StepNumber number, const RankExit& rank_exit);
    void note(NodeId node, const Waiting& waiting);
    void note(StepNumber step, const Late& late);

    void serve(NodeId asker, const ServiceRequest& request);
    void forward(NodeId source, const Event& event);

private:
    struct Member {
        std::optional<Step> step;
        std::optional<InitWatchdog> init_watchdog;
        Dismiss dismiss;
        bool must_initialize = false;
        bool has_disconnected = false;
    };

    [[nodiscard]] StepDescription describe_new_step(const JoinRequest& request) const;
    void announce(const UniverseChanged& news);
    [[nodiscard]] bool descends_from(StepNumber step, StepNumber ancestor) const;
    /// Such as "rank 3 on node n2", with its step if that is not the reader's.
    [[nodiscard]] std::string name_of(ProcessId process, StepNumber reader) const;
    void report(const std::optional<WaitGraph::Stall>& stall);
    [[nodiscard]] Answer describe(const Describe& wanted) const;
    void child_has_ended(ProcessId parent, int status);
    void note_broken_steps();
    void dismiss_finished_steps();

    Loop& loop_;
    std::string name_;
    std::uint32_t job_ = 0;
    FabricKey key_ = draw_fabric_key();
    std::map<StepNumber, Member> members_;
    /// Of every step that has joined, by number. A rank may ask for one that has ended.
    std::vector<StepDescription> descriptions_;
    ConnectedSteps connected_;
    Names names_;
    WaitGraph wait_graph_;
    Spawner spawner_;
    /// Steps that have failed or were cancelled: with their status until wait_graph_ is told, and then by
    /// number.
    std::map<StepNumber, int> broken_steps_;
    std::set<StepNumber> ended_broken_;
    Timer broken_step_report_;
};

} // namespace muster::coordinator
