#pragma once

#include "exchange/exchange.hpp"
#include "tasks/rank_states.hpp"
#include "tasks/tasks.hpp"

namespace muster::shim {

/// The node's part in the step, from when the tasks start until the shim may exit. The front ends for the
/// clients' protocols build on what this offers.
class Node {
public:
    struct Handlers {
        std::function<void(const Event&)> event;
        std::function<void(Rank)> task_ended;
        std::function<void(StepNumber)> step_ended;
        /// The shim is to exit.
        Callback done;
    };

    /// `library` names the format of the data that the shims pass on.
    Node(Loop& loop, const NodeContext& context, std::vector<Task>& tasks, std::string library,
         bool has_omni_path, Handlers handlers);

    [[nodiscard]] Loop& loop() { return loop_; }
    [[nodiscard]] const NodeContext& context() const { return context_; }
    [[nodiscard]] const StepDescription& step() const { return context_.plan.step; }
    [[nodiscard]] RankStates& rank_states() { return rank_states_; }
    [[nodiscard]] KnownSteps& steps() { return steps_; }
    [[nodiscard]] const Task& task_of(Rank rank) const;
    [[nodiscard]] Exchange& exchange() { return exchange_; }
    [[nodiscard]] CoordinatorLink& coordinator() { return coordinator_; }

    /// Lets the tasks run.
    void start();
    /// Ends the step for a fault of the shim's own.
    void fail(std::string_view cause);

private:
    void report(const ToCoordinator& message);
    void obey(const ToShim& message);
    void coordinator_lost(const std::string& where_and_why);
    void note(const UniverseChanged& news);
    void read_task_news();
    void note_ending(Task& task, int wait_status);
    void read_signal();
    void terminate();
    void leave_if_done();
    void leave();

    Loop& loop_;
    const NodeContext& context_;
    std::vector<Task>& tasks_;
    Handlers handlers_;
    CoordinatorLink coordinator_;
    KnownSteps steps_;
    RankStates rank_states_;
    Exchange exchange_;

    bool has_coordinator_ = true;
    bool collectives_have_failed_ = false;
    bool terminating_ = false;
    bool killed_ = false;
    bool leaving_ = false;

    Descriptor signals_;
    Watch signal_watch_;
    std::optional<Watch> task_news_;
    Timer delayed_termination_; ///< Holds back SIGTERM until an error has been seen.
    Timer grace_;
    Timer leave_deadline_;
};

} // namespace muster::shim
