#include "step_layout.hpp"

#include "slurm/slurm_api.hpp"

#include <muster/base/descriptor.hpp>
#include <muster/base/text.hpp>
#include <muster/request/multi_prog.hpp>
#include <muster/step/hostlist.hpp>

#include <algorithm>
#include <filesystem>

namespace muster::plugin {
namespace {

/// A component, and the part of the command line that describes it.
struct Piece {
    Component component;
    std::size_t part = 0;
};

/// An srun that has made the allocation itself uses the older of the two names.
std::optional<std::uint32_t> job_of_group(const Environment& environment, std::uint32_t group) {
    for (const char* kind : {"PACK", "HET"})
        if (const auto id = lookup(environment, formatted("SLURM_JOB_ID_{}_GROUP_{}", kind, group)))
            return parse_number<std::uint32_t>(*id);
    return std::nullopt;
}

/// The last part whose --het-group names `group`, else the one in that position.
std::size_t part_of_group(const CommandLine& command_line, std::uint32_t group) {
    std::size_t found = std::min<std::size_t>(group, command_line.parts().size() - 1);
    for (std::size_t part = 0; part < command_line.parts().size(); ++part)
        for (const std::uint32_t named : command_line.groups_of(part))
            if (named == group) found = part;
    return found;
}

/// Slurm numbers the tasks of a heterogeneous step in the order of its groups. A heterogeneous job has a
/// job id for each group; within one job, the groups are parts of the step.
std::vector<Piece> load_pieces(std::uint32_t job, std::uint32_t step, const CommandLine& command_line,
                               const Environment& environment) {
    std::vector<Piece> pieces;
    const auto add = [&](std::uint32_t group, std::optional<Component> component) {
        if (component) pieces.push_back({std::move(*component), part_of_group(command_line, group)});
    };
    const std::size_t parts = command_line.parts().size();
    // A single group needs no variable of the job's, which an srun with --jobid does not have.
    const std::string groups = command_line.option("--het-group").value_or("0");
    if (parts == 1 && parse_number<std::uint32_t>(groups)) {
        add(0, load_component(job, step));
    } else if (job_of_group(environment, 1)) {
        for (std::uint32_t group = 0; const auto id = job_of_group(environment, group); ++group)
            add(group, load_component(*id, step));
    } else {
        for (std::uint32_t group = 0; group < parts; ++group)
            add(group, load_component(job, step, group));
    }
    if (pieces.size() < parts) throw Error("slurmctld does not know all of step {}.{}", job, step);
    return pieces;
}

std::vector<Application> applications_of(const CommandLine& command_line, std::size_t part,
                                         std::uint32_t tasks) {
    const std::vector<std::string> command = command_line.command_of(part);
    std::vector<Application> applications{{.ranks = {Rank{0}, tasks}, .argv = command}};
    if (command_line.has_switch(part, "--multi-prog", "--mul")) {
        applications = parse_multi_prog(read_file(command.at(0)), tasks);
        for (Application& application : applications)
            application.argv.insert(application.argv.end(), command.begin() + 1, command.end());
    }
    // One component's directory is the one that its tasks find themselves in.
    if (command_line.parts().size() > 1) {
        const auto chosen = command_line.option("--chdir", part);
        const std::string directory = chosen.value_or(command_line.option("-D", part).value_or(""));
        for (Application& application : applications)
            application.directory =
                directory.empty() ? std::filesystem::current_path() : std::filesystem::absolute(directory);
    }
    return applications;
}

RankSet shifted(const RankSet& ranks, std::uint32_t offset) {
    std::vector<RankSet::Range> ranges = ranks.ranges();
    for (RankSet::Range& range : ranges)
        range.first += offset;
    return RankSet(std::move(ranges));
}

} // namespace

Layout load_step_layout(std::uint32_t job, std::uint32_t step, const CommandLine& command_line,
                        const Environment& environment) {
    Layout layout;
    std::vector<NodeIndex> node_of_rank;
    std::uint32_t nodes = 0;
    for (const auto& [component, part] : load_pieces(job, step, command_line, environment)) {
        for (Application& application : applications_of(command_line, part, component.node_of_task.size())) {
            application.ranks = shifted(application.ranks, node_of_rank.size());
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

} // namespace muster::plugin
