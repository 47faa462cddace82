#include "spawner.hpp"

#include <muster/base/error.hpp>
#include <muster/base/process.hpp>
#include <muster/step/task_variables.hpp>

#include <algorithm>
#include <csignal>

namespace muster::coordinator {
namespace {

using namespace std::chrono_literals;

/// A program that disconnects from one set of workers and spawns the next expects the same slots.
constexpr auto time_for_slots = 3s;

std::uint64_t slots_needed(const Spawn& request, const std::vector<Placement>& running) {
    std::uint64_t slots = 0;
    for (const SpawnApplication& application : request.applications)
        slots += application.count;
    for (const Placement& step : running)
        slots += step.layout.ranks.size();
    return slots;
}

} // namespace

Spawner::Spawner(Loop& loop, std::string socket_name, Handlers handlers)
    : loop_(loop), socket_name_(std::move(socket_name)), handlers_(std::move(handlers)),
      timeout_(loop, [this] {
          if (const auto child = first(State::queued); child != children_.end()) child->has_waited = true;
          advance();
      }) {}

Spawner::Children::iterator Spawner::first(State state) {
    return std::find_if(children_.begin(), children_.end(),
                        [&](const Child& child) { return child.state == state; });
}

void Spawner::spawn(Step& parent, Spawn request, Answered answered) {
    Child& child = children_.emplace_back();
    child.number = ++spawns_;
    child.parent = &parent;
    child.request = std::move(request);
    child.answered = std::move(answered);
    advance();
}

void Spawner::advance() {
    // One at a time, so that each sees which slots the last has taken.
    const auto child = first(State::queued);
    if (child == children_.end() || first(State::placing) != children_.end()) return;
    std::vector<Placement> running = handlers_.running();
    if (slots_needed(child->request, running) > child->parent->description().slots && !child->has_waited &&
        handlers_.slots_are_coming())
        return timeout_.start(time_for_slots);
    timeout_.stop();
    try {
        start(child, std::move(running));
    } catch (const Error& error) {
        child->parent->launcher().console->say(formatted("spawn: {}", error.what()));
        finish(child, 0);
    }
}

void Spawner::start(Children::iterator child, std::vector<Placement> running) {
    const Launcher& launcher = child->parent->launcher();
    Environment environment = for_spawning_srun(child->parent->request().environment);
    environment["SLURM_MPI_TYPE"] = "none";
    environment[spawn_socket_variable] = socket_name_;
    environment[spawn_number_variable] = std::to_string(child->number);
    const Descriptor request = memory_file(pack(SpawnRequest{
        .applications = child->request.applications,
        .running = std::move(running),
    }));
    child->pid = start_process({
        // The parent's step holds the CPUs as Slurm sees it, and the terminal's input.
        .argv = {child->parent->request().slurm_directory + "/srun", "--muster", "--overlap", "--input=none"},
        .environment = std::move(environment),
        .descriptors = {-1, launcher.console->output().stream(), launcher.console->error().stream(),
                        request.get()},
        .directory = formatted("/proc/{}/cwd", launcher.pid),
    });
    child->state = State::placing;
    child->process = watch_process(child->pid);
    child->exit.emplace(loop_, child->process.get(), Watch::For::reading,
                        [this, child] { finish(child, shell_status(wait_for_process(child->pid))); });
}

const Spawn& Spawner::expected(std::uint32_t number) const {
    for (const Child& child : children_)
        if (child.number == number && child.state == State::placing) return child.request;
    throw Error("the parent step is not waiting for spawn {}", number);
}

void Spawner::joined(const StepDescription& description) {
    const auto child = first(State::placing);
    child->state = State::running;
    child->answered(&description);
    advance();
}

void Spawner::finish(Children::iterator child, int status) {
    const bool has_run = child->state == State::running;
    const ProcessId parent = child->request.parent;
    if (!has_run) child->answered(nullptr);
    children_.erase(child);
    handlers_.ended(parent, has_run ? status : 0);
    advance();
}

bool Spawner::has_children(StepNumber parent) const {
    return std::any_of(children_.begin(), children_.end(),
                       [&](const Child& child) { return child.request.parent.step == parent; });
}

void Spawner::cancel(StepNumber parent) {
    std::vector<ProcessId> withdrawn;
    children_.remove_if([&](const Child& child) {
        if (child.request.parent.step != parent) return false;
        if (child.state == State::placing) signal_process(child.process, SIGKILL);
        if (child.state == State::queued) withdrawn.push_back(child.request.parent);
        return child.state == State::queued;
    });
    for (const ProcessId process : withdrawn)
        handlers_.ended(process, 0);
}

} // namespace muster::coordinator
