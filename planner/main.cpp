// muster-place: srun's helper for placement. <muster/protocol/planner_messages.hpp> has the conversations.
//
//     muster-place --step FD       works out a placement
//     muster-place --probe         the task of a probe step
//     muster-place --release JOB   ends a job that srun got for a placement
#include "hardware_sources.hpp"
#include "job.hpp"
#include "probe_task.hpp"
#include "slurm_queries.hpp"

#include <muster/base/descriptor.hpp>
#include <muster/base/text.hpp>
#include <muster/placement/slurm_step.hpp>
#include <muster/protocol/codec.hpp>
#include <muster/protocol/frame.hpp>
#include <muster/protocol/join.hpp>
#include <muster/protocol/planner_messages.hpp>

#include <unistd.h>

namespace muster::planner {
namespace {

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

/// Nothing if there are only defaults of the job's, and they all yield.
std::optional<Request> request_of(const PlacementCall& call, const Environment& environment) {
    const StepShape shape = step_shape(call.settings, environment);
    if (call.spawn) return make_request(*call.spawn, shape, read_file);
    const PlacementTexts texts =
        with_defaults(texts_of(call.own), texts_of(call.inherited), shape, !call.command.empty());
    if (is_empty(texts)) return std::nullopt;
    if (!texts.app.empty() && call.settings.contains("multi-prog"))
        throw Error("--app and --multi-prog contradict each other; keep one");
    return make_request(texts, shape, call.command, environment, read_file);
}

SlurmStep plan_in_job(const Request& request, const PlacementCall& call, const JobRecord& job,
                      const Environment& environment) {
    Allocation allocation = allocation_of(job, request, environment);
    allocation.matches_hardware = !call.slurm.overrides_hardware;
    return plan_step(request, call.settings, allocation,
                     probed_hardware(job, environment, Installation(Installation::Part::helper)), call.slurm);
}

SlurmStep plan_without_job(const Request& request, const PlacementCall& call) {
    const bool is_elsewhere = !call.other_cluster.empty();
    const auto refuse = [&] {
        return Error(
            "--clusters={} cannot go with this placement, which needs to know the nodes before srun turns to that "
            "cluster; run srun there, inside sbatch",
            call.other_cluster);
    };
    if (is_elsewhere && (has_lists(request) || call.settings.contains("jobid"))) throw refuse();
    SlurmStep step = plan_job(request, call.settings, nodes_named_by(request), call.slurm);
    if (is_elsewhere && step.needs_job) throw refuse();
    return step;
}

void answer(int socket, const Request& request, SlurmStep step) {
    step.placement.binding.report_bindings = request.shape.verbose_binding && binds(request);
    const std::vector<std::string>& argv = request.programs.front().argv;
    send_frame(socket, encode(PlacementReply{"", std::move(step.placement), std::move(step.changes),
                                             step.needs_job, argv.front()}));
}

void converse(int socket, const PlacementCall& call, const Environment& environment) {
    std::optional<Request> request = request_of(call, environment);
    if (!request) {
        send_frame(socket, encode(PlacementReply{}));
        return;
    }
    if (call.job) return answer(socket, *request, plan_in_job(*request, call, *call.job, environment));
    answer(socket, *request, plan_without_job(*request, call));

    const auto news = receive_frame(socket, std::nullopt);
    if (!news) return;
    const auto job = decode<JobRecord>(*news);
    answer(socket, *request, plan_in_job(for_own_job(*request, job.nodes.size()), call, job, environment));
}

void place_step(int socket) {
    const auto question = receive_frame(socket, std::nullopt);
    if (!question) return;
    const auto call = decode<PlacementCall>(*question);
    try {
        converse(socket, call, parse_environment(environ));
    } catch (const std::exception& error) {
        send_frame(socket,
                   encode(PlacementReply{formatted("{}{}", call.spawn ? "spawn: " : "", error.what())}));
    }
}

void release_job(std::uint32_t job) {
    const auto news = receive_frame(STDIN_FILENO, std::nullopt);
    complete_job(job, news ? std::optional(decode<ExitStatus>(*news).status) : std::nullopt);
}

void run(std::span<char*> words) {
    const std::string_view mode = words.size() > 1 ? words[1] : "";
    const auto operand = parse_number<std::uint32_t>(words.size() == 3 ? words[2] : "");
    if (mode == "--probe") return run_probe_task(parse_environment(environ));
    if (mode == "--step" && operand) return place_step(static_cast<int>(*operand));
    if (mode == "--release" && operand) return release_job(*operand);
    throw Error("muster-place is srun's helper; to try a placement, run `muster plan`");
}

} // namespace
} // namespace muster::planner

int main(int count, char** words) try {
    muster::planner::run({words, words + count});
    return 0;
} catch (const std::exception& error) {
    muster::say(error.what());
    return 1;
}
