#include "placement_call.hpp"

#include "hardware_sources.hpp"
#include "job.hpp"

#include <muster/base/descriptor.hpp>
#include <muster/placement/slurm_step.hpp>
#include <muster/protocol/codec.hpp>
#include <muster/protocol/frame.hpp>
#include <muster/protocol/planner_messages.hpp>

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

PlacementReply reply_of(const Request& request, SlurmStep step) {
    step.placement.binding.report_bindings = request.shape.verbose_binding && binds(request);
    return {"", std::move(step.placement), std::move(step.changes), step.needs_job,
            request.programs.front().argv.front()};
}

class Conversation {
public:
    Conversation(PlacementCall call, Environment environment)
        : call_(std::move(call)), environment_(std::move(environment)), own_(texts_of(call_.own)) {
        if (call_.job) enter(*call_.job);
        if (call_.job || !(own_.host + own_.hostfile + own_.rankfile + own_.app).empty()) return;
        // Without a job, it is the user who has set SLURM_NTASKS and its kin. Only a list overrides them.
        for (const auto& [name, variable] : {std::pair("ntasks", "SLURM_NTASKS"),
                                             {"nodes", "SLURM_JOB_NUM_NODES"},
                                             {"ntasks-per-node", "SLURM_NTASKS_PER_NODE"}})
            if (call_.settings.contains(name) && environment_.contains(variable))
                call_.settings[name].typed = true;
    }

    PlacementReply first_reply() {
        const StepShape shape = step_shape(call_.settings, environment_);
        if (call_.spawn) return plan(make_request(*call_.spawn, shape, read_));
        PlacementTexts defaults = texts_of(call_.inherited);
        try {
            return plan(own_, defaults, shape);
        } catch (const Error&) {
            if (is_empty(defaults) || !fits(defaults)) throw;
        }
        // The job's defaults are sound, so srun's own options contradict them. They yield, the lists first.
        for (const PlacementTexts& rest :
             {PlacementTexts{.app = defaults.app, .policy = defaults.policy},
              {.app = defaults.app, .policy = {.bind_to = defaults.policy.bind_to}}})
            try {
                return plan(own_, rest, shape);
            } catch (const Error&) {
                continue;
            }
        return plan(own_, {.app = defaults.app}, shape);
    }

    /// Once srun has the job that the first reply asked for.
    PlacementReply second_reply(const JobRecord& job) {
        enter(job);
        return plan(for_own_job(request_, job.nodes.size()));
    }

private:
    void enter(const JobRecord& job) {
        call_.job = job;
        hardware_ = probed_hardware(job, environment_, Installation(Installation::Part::helper));
    }

    /// For an srun without options of its own.
    bool fits(const PlacementTexts& defaults) try {
        plan({}, defaults, step_shape({}, environment_));
        return true;
    } catch (const Error&) {
        return false;
    }

    /// An empty reply if there are only defaults, and they all yield.
    PlacementReply plan(const PlacementTexts& own, const PlacementTexts& defaults, const StepShape& shape) {
        const PlacementTexts texts = with_defaults(own, defaults, shape, !call_.command.empty());
        if (is_empty(texts)) return {};
        if (!texts.app.empty() && call_.settings.contains("multi-prog"))
            throw Error("--app and --multi-prog contradict each other; keep one");
        return plan(make_request(texts, shape, call_.command, environment_, read_));
    }

    PlacementReply plan(Request request) {
        request_ = std::move(request);
        if (!call_.job) return reply_of(request_, plan_without_job());
        Allocation allocation = allocation_of(*call_.job, request_, environment_);
        allocation.matches_hardware = !call_.slurm.overrides_hardware;
        return reply_of(request_, plan_step(request_, call_.settings, allocation, hardware_, call_.slurm));
    }

    [[nodiscard]] SlurmStep plan_without_job() const {
        const bool is_elsewhere = !call_.other_cluster.empty();
        const auto refuse = [&] {
            return Error(
                "--clusters={} cannot go with this placement, which needs to know the nodes before srun turns to that "
                "cluster; run srun there, inside sbatch",
                call_.other_cluster);
        };
        if (is_elsewhere && (has_lists(request_) || call_.settings.contains("jobid"))) throw refuse();
        SlurmStep step = plan_job(request_, call_.settings, nodes_named_by(request_), call_.slurm);
        if (is_elsewhere && step.needs_job) throw refuse();
        return step;
    }

    PlacementCall call_;
    Environment environment_;
    PlacementTexts own_;
    HardwareSource hardware_;
    Request request_; ///< The last that was planned.
    /// Reads each file once, since it may be a pipe.
    FileReader read_ = [files = std::map<std::string, std::string>()](const std::string& path,
                                                                      std::size_t limit) mutable {
        if (!files.contains(path)) files.emplace(path, read_file(path, limit));
        return files.at(path);
    };
};

} // namespace

void serve_placement_call(int socket, const Environment& environment) {
    const auto question = receive_frame(socket, std::nullopt);
    if (!question) return;
    auto call = decode<PlacementCall>(*question);
    const char* subject = call.spawn ? "spawn: " : "";
    try {
        Conversation conversation(std::move(call), environment);
        send_frame(socket, encode(conversation.first_reply()));
        if (const auto news = receive_frame(socket, std::nullopt))
            send_frame(socket, encode(conversation.second_reply(decode<JobRecord>(*news))));
    } catch (const std::exception& error) {
        send_frame(socket, encode(PlacementReply{formatted("{}{}", subject, error.what())}));
    }
}

} // namespace muster::planner
