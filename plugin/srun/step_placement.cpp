#include "step_placement.hpp"

#include "helpers.hpp"
#include "own_job.hpp"
#include "slurm/job_record.hpp"
#include "slurm/srun_calls.hpp"
#include "slurm/srun_options.hpp"

#include <muster/base/process.hpp>
#include <muster/protocol/codec.hpp>
#include <muster/protocol/frame.hpp>
#include <muster/protocol/planner_messages.hpp>
#include <muster/request/placement_options.hpp>
#include <muster/step/hostlist.hpp>

#include <sys/socket.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <filesystem>

namespace muster::plugin {
namespace {

class Planner {
public:
    Planner() {
        Descriptor theirs;
        std::tie(socket_, theirs) = socket_pair(SOCK_STREAM);
        keep_across_exec(theirs.get());
        // A host file may be one of srun's descriptors, as with <(...).
        pid_ = start_process({.argv = {helper_path("muster-place"), "--step", std::to_string(theirs.get())},
                              .environment = parse_environment(environ),
                              .inherits_others = true});
    }
    Planner(const Planner&) = delete;
    Planner& operator=(const Planner&) = delete;
    ~Planner() {
        kill(pid_, SIGKILL);
        waitpid(pid_, nullptr, 0);
    }

    template <class Question>
    PlacementReply ask(const Question& question) {
        send_frame(socket_.get(), encode(question));
        if (!wait_unless_interrupted(socket_.get())) throw Error("interrupted while placing the ranks");
        const auto answer = receive_frame(socket_.get(), std::nullopt);
        if (!answer) throw Error("muster-place has ended without an answer; run \"muster doctor\"");
        auto reply = decode<PlacementReply>(*answer);
        if (!reply.refusal.empty()) throw Error("{}", reply.refusal);
        return reply;
    }

private:
    Descriptor socket_;
    pid_t pid_ = 0;
};

/// srun turns to that cluster only after this, so the local one would answer for it.
std::string other_cluster(const SrunSettings& settings) {
    const auto clusters = settings.find("clusters");
    return clusters == settings.end() || clusters->second.value == cluster_name() ? ""
                                                                                  : clusters->second.value;
}

void check_same_nodes(const Placement& placement, const Layout& actual) {
    const Layout& planned = placement.layout;
    constexpr std::string_view cause = "another of srun's options overrides the placement";
    if (planned.ranks.size() != actual.ranks.size())
        throw Error("Slurm has made a step of {} tasks for a plan of {}; {}", actual.ranks.size(),
                    planned.ranks.size(), cause);
    if (planned.nodes == actual.nodes && planned.ranks == actual.ranks) return;
    const auto sorted_counts = [](const Layout& layout) {
        std::vector<std::uint32_t> counts = layout.ranks.counts();
        std::sort(counts.begin(), counts.end());
        return counts;
    };
    if (placement.any_order && sorted_counts(planned) == sorted_counts(actual)) return;
    const auto planned_names = expand_hostlist(planned.nodes);
    const auto actual_names = expand_hostlist(actual.nodes);
    for (std::uint32_t rank = 0; rank < actual.ranks.size(); ++rank) {
        const std::string& wanted = planned_names.at(number(planned.ranks.node_of(Rank{rank})));
        const std::string& got = actual_names.at(number(actual.ranks.node_of(Rank{rank})));
        if (wanted != got)
            throw Error("Slurm has put rank {} on {}, and the plan on {}; {}", rank, got, wanted, cause);
    }
}

} // namespace

std::optional<std::string> placing_option(const Options& options) {
    for (const PlacementOption& option : placement_options)
        if (option.argument != nullptr && options.contains(option.name)) return option.name;
    return std::nullopt;
}

Placement place_step(const Options& own, const Options& inherited, std::optional<SpawnRequest> spawn,
                     const Site& site) {
    Planner planner; // First, so that it starts while slurmctld answers.
    const SrunOptions srun = SrunOptions::current();
    const std::span<char*> command = words_after_options();
    PlacementCall call{srun.settings(), own, inherited, {command.begin(), command.end()}, std::move(spawn)};
    call.slurm = slurm_traits();
    call.slurm.overrides_hardware |= !site.topology.empty();
    call.other_cluster = other_cluster(call.settings);
    if (const auto job = job_of_step(); job && call.other_cluster.empty())
        call.job = load_job_record(*job, srun.group());

    PlacementReply reply = planner.ask(call);
    if (command.empty() && !srun.is_typed("job-name"))
        srun.set("job-name", std::filesystem::path(reply.program).filename());
    srun.apply(reply.changes);
    if (reply.needs_job && !srun.is_given("test-only")) {
        const std::uint32_t job = get_own_job();
        for (const OptionChange& change : reply.changes) {
            const auto original = call.settings.find(change.name);
            original == call.settings.end() ? srun.reset(change.name)
                                            : srun.set(change.name, original->second.value);
        }
        reply = planner.ask(load_job_record(job, 0));
        srun.apply(reply.changes);
    }
    return std::move(reply.placement);
}

void adopt_layout(Placement& placement, Layout actual) {
    if (placement.layout.ranks.size() != 0) check_same_nodes(placement, actual);
    // Slurm does not know the directories of --app.
    for (std::size_t app = 0; app < placement.setups.size(); ++app)
        if (!placement.setups[app].directory.empty())
            actual.applications.at(app).directory = placement.setups[app].directory;
    placement.layout = std::move(actual);
}

} // namespace muster::plugin
