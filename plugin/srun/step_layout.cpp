#include "step_layout.hpp"

#include "slurm/slurm_api.hpp"

#include <muster/base/descriptor.hpp>
#include <muster/base/text.hpp>
#include <muster/request/multi_prog.hpp>
#include <muster/step/hostlist.hpp>

#include <algorithm>

namespace muster::plugin {
namespace {

/// An srun that has made the allocation itself uses the older of the two names.
std::optional<std::uint32_t> job_of_group(const Environment& environment, std::uint32_t group) {
    for (const char* kind : {"PACK", "HET"})
        if (const auto id = lookup(environment, formatted("SLURM_JOB_ID_{}_GROUP_{}", kind, group)))
            return parse_number<std::uint32_t>(*id);
    return std::nullopt;
}

/// A heterogeneous job has a job id for each group; within one job, the groups are parts of the step.
Component load_group(std::uint32_t job, std::uint32_t step, std::optional<std::uint32_t> group,
                     const Environment& environment) {
    const auto own_job =
        group && job_of_group(environment, 1) ? job_of_group(environment, *group) : std::nullopt;
    return own_job ? load_component(*own_job, step) : load_component(job, step, group);
}

std::vector<Application> applications_of(const SrunOptions& options, std::vector<std::string> command,
                                         std::uint32_t tasks) {
    if (options.value("multi-prog") != "set")
        return {{.ranks = {Rank{0}, tasks}, .argv = std::move(command)}};
    std::vector<Application> applications = parse_multi_prog(command.at(1), tasks);
    for (Application& application : applications)
        application.argv.insert(application.argv.end(), command.begin() + 2, command.end());
    return applications;
}

RankSet shifted(const RankSet& ranks, std::uint32_t offset) {
    std::vector<RankSet::Range> ranges = ranks.ranges();
    for (RankSet::Range& range : ranges)
        range.first += offset;
    return RankSet(std::move(ranges));
}

} // namespace

Layout load_step_layout(std::uint32_t job, std::uint32_t step, SrunOptions::CommandPlace commands,
                        const Environment& environment) {
    // Slurm numbers the tasks of a heterogeneous step in the order of its groups.
    std::vector<SrunOptions> parts = SrunOptions::components();
    std::stable_sort(parts.begin(), parts.end(),
                     [](const SrunOptions& a, const SrunOptions& b) { return a.group() < b.group(); });
    Layout layout;
    std::vector<NodeIndex> node_of_rank;
    std::uint32_t nodes = 0;
    for (const SrunOptions& part : parts) {
        const Component component =
            load_group(job, step, parts.size() > 1 ? std::optional(part.group()) : std::nullopt, environment);
        for (Application& application :
             applications_of(part, part.command(commands), component.node_of_task.size())) {
            application.ranks = shifted(application.ranks, node_of_rank.size());
            // One component's directory is the one that its tasks find themselves in.
            if (parts.size() > 1) application.directory = part.value("chdir").value_or("");
            layout.applications.push_back(std::move(application));
        }
        const std::uint32_t first_node = nodes;
        for (const NodeIndex node : component.node_of_task) {
            node_of_rank.push_back(NodeIndex{first_node + number(node)});
            nodes = std::max(nodes, first_node + number(node) + 1);
        }
        layout.nodes += (layout.nodes.empty() ? "" : ",") + component.nodes;
    }
    layout.ranks = RankMap(node_of_rank);
    return layout;
}

void check_commands(const std::vector<Application>& applications) {
    const SrunOptions srun = SrunOptions::current();
    if (srun.is_given("bcast"))
        throw Error("--app and --bcast contradict each other; copy the programs with sbcast");
    if (applications.size() > 1) multi_prog_text(applications);
}

void set_commands(const std::vector<Application>& applications, SrunOptions::CommandPlace place) {
    const SrunOptions srun = SrunOptions::current();
    if (applications.size() == 1) return srun.set_command(place, applications.front().argv);
    // The nodes get the text. srun reads the file for a debugger's table of programs, once the tasks have
    // started.
    std::string programs;
    for (const Application& application : applications)
        programs += formatted("{} {}\n", application.ranks.text(), application.argv.front());
    srun.set("multi-prog");
    srun.set_command(place, {formatted("/proc/self/fd/{}", memory_file(programs).release()),
                             multi_prog_text(applications)});
}

} // namespace muster::plugin
