// muster-place: computes a placement, and becomes the srun that starts it.
//
//     muster-place --step FD     for the plugin; FD holds a PlacementCall
//     muster-place --spawn FD    for the coordinator; FD holds a SpawnRequest
#include "hardware_sources.hpp"
#include "job.hpp"
#include "srun_command.hpp"

#include <muster/base/descriptor.hpp>
#include <muster/base/text.hpp>
#include <muster/protocol/codec.hpp>
#include <muster/protocol/planner_messages.hpp>

#include <unistd.h>

#include <algorithm>

namespace muster::planner {
namespace {

/// Thrown in place of a probe, where there is no job to run one in.
struct NeedsJob {};

PlacementTexts texts_of(const std::map<std::string, std::string>& options) {
    PlacementTexts texts;
    for (const auto& [name, value] : options) {
        std::string* text = text_of_option(texts, name);
        if (text == nullptr) continue;
        if (value.empty()) throw Error("--{} has an empty value; give it one, or leave it out", name);
        *text = value;
    }
    return texts;
}

[[noreturn]] void place_and_launch(const Invocation& invocation, const PlacementCall& call,
                                   const Request& request, Allocation allocation,
                                   const HardwareSource& hardware) {
    allocation.matches_hardware = allocation.matches_hardware && !call.site_has_topology;
    const Placement placement = place(request, allocation, hardware);
    if (allocation.granted) announce_step(invocation.environment, allocation, placement.layout);
    if (call.given("display-map"))
        write_all(STDOUT_FILENO, map_text(placement, tabulate(placement, hardware)));
    launch_placed(invocation, request, allocation, placement);
}

/// Whether OVERSUBSCRIBE may be needed on the nodes of -N, for which Slurm would refuse to make a job.
bool may_overfill(const Request& request, const Allocation& cluster) {
    const StepShape& shape = request.shape;
    if (!request.programs.front().policy.oversubscribe || shape.overcommit || shape.min_nodes == 0)
        return false;
    return std::any_of(cluster.nodes.begin(), cluster.nodes.end(), [&](const AllocatedNode& node) {
        return shape.ranks.value_or(0) > std::uint64_t{node.cpus} / shape.cpus_per_task * shape.max_nodes;
    });
}

[[noreturn]] void place_without_job(const Invocation& invocation, const PlacementCall& call,
                                    const Request& request) {
    const Allocation cluster = load_cluster(binds(request));
    std::uint32_t cpus_per_core = std::numeric_limits<std::uint32_t>::max();
    for (const AllocatedNode& node : cluster.nodes)
        cpus_per_core = std::min(cpus_per_core, node.cpus_per_core());
    if (auto binding = bind_anywhere(request, cpus_per_core); binding && !may_overfill(request, cluster)) {
        // The map is shown once Slurm has chosen the nodes, and only they know the masks.
        binding->report_bindings = call.given("display-map") && binds(request);
        launch_anywhere(invocation, request, *binding);
    }
    const std::vector<std::string> nodes = requested_nodes(request, cluster);
    try {
        const auto no_hardware = [](const std::vector<std::string>&) -> std::vector<const Hardware*> {
            throw NeedsJob{};
        };
        if (!nodes.empty()) place_and_launch(invocation, call, request, cluster, no_hardware);
    } catch (const NeedsJob&) {
    }
    launch_in_new_job(invocation, request, nodes, cpus_per_core);
}

[[noreturn]] void place_step(const PlacementCall& call, const Environment& environment) {
    Invocation invocation{call.srun, parse_srun_line(call.options), environment};
    invocation.line.command = call.command;
    const StepShape shape = step_shape(invocation.line, environment);
    const PlacementTexts texts =
        with_defaults(texts_of(call.own), texts_of(call.inherited), shape, !call.command.empty());
    if (!texts.app.empty() && invocation.line.find("multi-prog"))
        throw Error("--app and --multi-prog contradict each other; keep one");
    if (texts.app.empty() && call.command.empty()) throw Error("muster-exec is srun's helper for --app");
    const Request request = make_request(texts, shape, call.command, environment, read_file);

    // With --jobid, the environment may describe another job.
    Environment& of_job = invocation.environment;
    if (const auto job = invocation.line.find("jobid"); job && job != lookup(of_job, "SLURM_JOB_ID")) {
        of_job["SLURM_JOB_ID"] = *job;
        for (const char* name : {"SLURM_JOB_NODELIST", "SLURM_JOB_NUM_NODES", "SLURM_TASKS_PER_NODE"})
            of_job.erase(name);
    }
    if (!in_job(of_job)) place_without_job(invocation, call, request);
    place_and_launch(invocation, call, request, load_allocation(of_job, binds(request)),
                     probed_hardware(of_job, Installation(Installation::Part::helper)));
}

[[noreturn]] void place_spawn(const SpawnRequest& spawn, const Environment& environment) {
    const Request request = make_request(spawn, read_file);
    const Allocation allocation = load_allocation(environment, binds(request));
    const Placement placement =
        place(request, allocation, probed_hardware(environment, Installation(Installation::Part::helper)));
    // The parent's step holds the CPUs as Slurm sees it, and the terminal's input.
    const std::array<std::string, 3> options{"--overlap", "--input=none", "--mpi=none"};
    launch_placed({spawn.srun, parse_srun_line(options), environment}, request, allocation, placement);
}

[[noreturn]] void run(std::span<char*> words) {
    const std::string_view mode = words.size() == 3 ? words[1] : "";
    const auto fd = mode == "--step" || mode == "--spawn" ? parse_number<int>(words[2]) : std::nullopt;
    if (!fd) throw Error("muster-place is srun's helper; to try a placement, run `muster plan`");
    const std::string bytes = read_all(Descriptor(*fd).get());
    const Environment environment = parse_environment(environ);
    if (mode == "--step") place_step(decode<PlacementCall>(bytes), environment);
    try {
        place_spawn(decode<SpawnRequest>(bytes), environment);
    } catch (const Error& error) {
        throw Error("spawn: {}", error.what());
    }
}

} // namespace
} // namespace muster::planner

int main(int count, char** words) try {
    muster::planner::run({words, words + count});
} catch (const std::exception& error) {
    muster::say(error.what());
    return 1;
}
