#pragma once

#include "step.hpp"

#include <list>

namespace muster::coordinator {

/// Starts an srun for each spawn, and follows it until it exits.
class Spawner {
public:
    /// With nothing if the spawn has failed. The reason is then on the parent's standard error.
    using Answered = std::function<void(const StepDescription* child)>;

    struct Handlers {
        /// The steps that hold slots.
        std::function<std::vector<Placement>()> running;
        /// Whether a child that has disconnected from its parent still holds slots.
        std::function<bool()> slots_are_coming;
        /// Called once for each spawn, last of all. `status` is that of a child that has run.
        std::function<void(ProcessId parent, int status)> ended;
    };

    Spawner(Loop& loop, std::string socket_name, Handlers handlers);

    /// `parent` must stay until `ended` has been called.
    void spawn(Step& parent, Spawn request, Answered answered);
    /// What spawn `number` asks for. Throws Error unless its srun is expected to join.
    [[nodiscard]] const Spawn& expected(std::uint32_t number) const;
    void joined(const StepDescription& description);

    [[nodiscard]] bool has_children(StepNumber parent) const;
    /// Withdraws the parent's spawns that have no step yet.
    void cancel(StepNumber parent);
    /// Call when slots have become free.
    void advance();

private:
    enum class State { queued, placing, running };
    struct Child {
        std::uint32_t number = 0;
        Step* parent = nullptr;
        Spawn request;
        Answered answered;
        State state = State::queued;
        bool has_waited = false;
        pid_t pid = 0;
        Descriptor process;
        std::optional<Watch> exit;
    };
    using Children = std::list<Child>;

    [[nodiscard]] Children::iterator first(State state);
    void start(Children::iterator child, std::vector<Placement> running);
    void finish(Children::iterator child, int status);

    Loop& loop_;
    std::string socket_name_;
    Handlers handlers_;
    Children children_;
    std::uint32_t spawns_ = 0;
    Timer timeout_;
};

} // namespace muster::coordinator
