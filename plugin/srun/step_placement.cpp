#include "step_placement.hpp"

#include "helpers.hpp"

#include <muster/base/process.hpp>
#include <muster/base/text.hpp>
#include <muster/protocol/codec.hpp>
#include <muster/protocol/planner_messages.hpp>
#include <muster/request/placement_options.hpp>
#include <muster/request/srun_line.hpp>
#include <muster/step/hostlist.hpp>
#include <muster/step/rank_table.hpp>

#include <unistd.h>

#include <algorithm>
#include <filesystem>

namespace muster::plugin {
namespace {

void check_same_nodes(const Layout& planned, const Layout& actual) {
    if (planned.ranks.size() != actual.ranks.size())
        throw Error(
            "Slurm has made a step of {} tasks for a plan of {}; another of srun's options overrides the placement",
            actual.ranks.size(), planned.ranks.size());
    if (planned.nodes == actual.nodes && planned.ranks == actual.ranks) return;
    const auto planned_names = expand_hostlist(planned.nodes);
    const auto actual_names = expand_hostlist(actual.nodes);
    for (std::uint32_t rank = 0; rank < actual.ranks.size(); ++rank) {
        const std::string& wanted = planned_names.at(number(planned.ranks.node_of(Rank{rank})));
        const std::string& got = actual_names.at(number(actual.ranks.node_of(Rank{rank})));
        if (wanted != got)
            throw Error(
                "Slurm has put rank {} on {}, and the plan on {}; another of srun's options overrides the placement",
                rank, got, wanted);
    }
}

} // namespace

void stand_in_for_app_file() {
    std::vector<std::string> words = CommandLine().words();
    const SrunLine line = parse_srun_line(std::span(words).subspan(1));
    const bool only_asks =
        line.find("help") || line.find("usage") || line.find("version") || line.find("mpi") == "list";
    if (!line.command.empty() || only_asks || (!line.find("app") && !inherits_option("app"))) return;
    words.push_back(helper_path("muster-exec"));
    if (!parse_srun_line(std::span(words).subspan(1)).command.empty())
        restart_srun(words, parse_environment(environ));
}

std::optional<Placement> take_placement() {
    const char* variable = std::getenv(placement_variable);
    const auto fd = parse_number<int>(variable != nullptr ? variable : "");
    if (!fd) return std::nullopt;
    unsetenv(placement_variable);
    return decode<Placement>(read_all(Descriptor(*fd).get()));
}

void place_if_asked(const CommandLine& command_line, const Options& options, const Site& site,
                    const Environment& environment) {
    const auto* option =
        std::find_if(placement_options.begin(), placement_options.end(), [&](const PlacementOption& one) {
            return one.argument != nullptr && options.contains(one.name);
        });
    if (option == placement_options.end()) return;
    if (command_line.parts().size() > 1)
        throw Error(
            "--{} cannot place a heterogeneous step, which Slurm lays out alone; use --app for several programs",
            option->name);

    const CommandLine::Part& part = command_line.parts().front();
    const std::string* words = command_line.words().data();
    PlacementCall call{.srun = std::filesystem::read_symlink("/proc/self/exe"),
                       .options = {words + part.first_option, words + part.first_of_command},
                       .command = command_line.command_of(0),
                       .own = given_options(),
                       .site_has_topology = !site.topology.empty()};
    if (call.command == std::vector{helper_path("muster-exec")}) call.command.clear();
    for (const auto& [name, value] : options)
        if (!call.own.contains(name)) call.inherited[name] = value;
    // The second srun looks at its command line alone.
    if (const auto universe = lookup(call.inherited, "universe"))
        call.options.insert(call.options.begin(), "--universe=" + *universe);
    for (const std::string name : {"display-map", "report-bindings"})
        if (call.inherited.contains(name)) call.options.insert(call.options.begin(), "--" + name);

    const Descriptor file = memory_file(encode(call));
    keep_across_exec(file.get());
    const std::vector<std::string> argv{helper_path("muster-place"), "--step", std::to_string(file.get())};
    execve(argv.front().c_str(), exec_array(argv).data(),
           exec_array(environment_entries(environment)).data());
    throw system_failure("cannot run {}", argv.front());
}

void adopt_layout(Placement& placement, const Options& options, Layout actual) {
    const bool is_planned = placement.layout.ranks.size() != 0;
    if (is_planned) check_same_nodes(placement.layout, actual);
    // Slurm sees only muster-exec where that stands for the programs.
    if (is_planned && actual.applications.front().argv.at(0) == helper_path("muster-exec"))
        actual.applications = std::move(placement.layout.applications);
    placement.layout = std::move(actual);
    placement.binding.report_bindings |= options.contains("report-bindings");
    if (!is_planned && options.contains("display-map"))
        write_all(STDOUT_FILENO, map_text(placement, tabulate(placement.layout)));
}

} // namespace muster::plugin
