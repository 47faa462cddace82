#include "../planner/hardware_sources.hpp"
#include "../planner/job.hpp"
#include "../planner/slurm_queries.hpp"
#include "../plugin/slurm/job_record.hpp"
#include "subcommand.hpp"

#include <muster/base/descriptor.hpp>
#include <muster/base/error.hpp>
#include <muster/base/text.hpp>
#include <muster/request/placement_options.hpp>
#include <muster/step/hostlist.hpp>

#include <unistd.h>

#include <set>

namespace muster::cli {
namespace {

using namespace planner;
struct SrunArgument {
    const char* names;
    const char* srun_name;
    const char* value_name;
    const char* help;
};

constexpr std::array<SrunArgument, 6> srun_arguments = {{
    {"-n,--ntasks", "ntasks", "N", "How many ranks (default: one for each slot)"},
    {"-N", "nodes", "N", "How many nodes"},
    {"-c,--cpus-per-task", "cpus-per-task", "N", "Slurm's CPUs for each rank"},
    {"--ntasks-per-node", "ntasks-per-node", "N", "How many ranks on each node"},
    {"--threads-per-core", "threads-per-core", "N", "How many threads of each core to use"},
    {"-x,--exclude", "exclude", "LIST", "Nodes to leave out"},
}};

struct Options {
    PlacementTexts texts;
    std::vector<std::string> hosts;
    std::array<std::string, srun_arguments.size()> srun_values;
    bool overcommit = false;
    std::string nodes;
    std::string topology;
    bool json = false;
    bool always_shown = false; ///< For the switches, so that srun's options can be pasted as they are.
};

StepShape shape_of(const Options& options, const Environment& environment) {
    SrunSettings settings;
    // As srun takes them from the job.
    if (const auto threads = lookup(environment, "SLURM_THREADS_PER_CORE"))
        settings["threads-per-core"] = {*threads};
    if (lookup(environment, "SLURM_HINT") == "nomultithread") settings["threads-per-core"] = {"1"};
    for (const auto& [name, variable] : {std::pair("overcommit", "SLURM_OVERCOMMIT"),
                                         {"gpus-per-task", "SLURM_GPUS_PER_TASK"},
                                         {"ntasks-per-gpu", "SLURM_NTASKS_PER_GPU"}})
        if (const auto value = lookup(environment, variable)) settings[name] = {*value};

    for (std::size_t i = 0; i < srun_arguments.size(); ++i)
        if (!options.srun_values[i].empty())
            settings[srun_arguments[i].srun_name] = {options.srun_values[i], true};
    if (options.overcommit) settings["overcommit"] = {};
    if (options.topology.empty() && !options.nodes.empty()) settings["nodelist"] = {options.nodes, true};
    return step_shape(settings, environment);
}

JobRecord current_job(const Environment& environment) {
    const auto job = parse_number<std::uint32_t>(lookup(environment, "SLURM_JOB_ID").value_or(""));
    if (!job)
        throw Error(
            "there is no job to plan for; run inside salloc or sbatch, or give both --nodes and --topology");
    start_library();
    plugin::load_slurms_full_library();
    return plugin::load_job_record(*job, 0);
}

/// Whole nodes, as an exclusive job has them.
Allocation imagined_allocation(const std::string& list, const HardwareSource& hardware) {
    const std::vector<std::string> names = expand_hostlist(list);
    if (names.empty()) throw Error("--nodes: the list is empty; name nodes, as in n[1-4]");
    const auto is_plain = [](unsigned char c) {
        return std::isalnum(c) != 0 || c == '-' || c == '_' || c == '.';
    };
    std::set<std::string_view> seen;
    for (const std::string& name : names)
        if (!std::all_of(name.begin(), name.end(), is_plain) || !seen.insert(name).second)
            throw Error(
                R"(--nodes: "{}" is repeated or is no host name; list each node once, and give slots with --host)",
                name);
    const auto kinds = hardware(names);
    Allocation allocation{.local_name = [](const std::string& name) { return local_name(name, {}); }};
    for (std::size_t node = 0; node < names.size(); ++node) {
        const std::uint32_t threads = kinds[node]->granted.size();
        const std::uint32_t cores = kinds[node]->topology.count(HWLOC_OBJ_CORE);
        allocation.nodes.push_back({names[node], threads, cores == 0 ? threads : cores});
    }
    return allocation;
}

/// Written as it is made: a million ranks as one JSON value would take a gigabyte. Host names and lists of
/// CPUs have no character that needs escaping.
void print_json(const Layout& layout, const RankTable& table) {
    constexpr std::size_t chunk = 1 << 16;
    std::vector<std::uint32_t> local_ranks(table.nodes.size());
    std::string text = R"({"ranks":[)";
    for (std::uint32_t rank = 0; rank < layout.ranks.size(); ++rank) {
        const std::uint32_t node = number(layout.ranks.node_of(Rank{rank}));
        text.append(rank == 0 ? "\n" : ",\n").append(R"({"rank":)").append(std::to_string(rank));
        text.append(R"(,"app":)").append(std::to_string(application_of(layout, Rank{rank})));
        text.append(R"(,"node":")").append(table.nodes[node]).append(R"(","cpus":")");
        if (!table.patterns.empty())
            text += table.patterns[table.pattern_of_node[node]][local_ranks[node]++].cpus;
        text += R"("})";
        if (text.size() < chunk) continue;
        write_all(STDOUT_FILENO, text);
        text.clear();
    }
    write_all(STDOUT_FILENO, text + "\n]}\n");
}

int plan(Options options, const Environment& environment) {
    const bool imagined = !options.nodes.empty() && !options.topology.empty();
    const JobRecord job = imagined ? JobRecord{} : current_job(environment);
    for (const std::string& list : options.hosts)
        options.texts.host += "," + list;
    const Request request = make_request(
        options.texts, shape_of(options, imagined ? Environment{} : environment), {}, environment, read_file);
    const HardwareSource hardware =
        options.topology.empty()
            ? probed_hardware(job, environment, Installation(Installation::Part::command))
            : hardware_from_files(options.topology);
    const Allocation allocation =
        imagined ? imagined_allocation(options.nodes, hardware) : allocation_of(job, request, environment);

    const Placement placement = place(request, allocation, hardware);
    const RankTable table = tabulate(placement, hardware);
    if (options.json)
        print_json(placement.layout, table);
    else
        write_all(STDOUT_FILENO, map_text(placement, table));
    return 0;
}

} // namespace

Subcommand plan_command() {
    const auto options = std::make_shared<Options>();
    Subcommand command{
        .name = "plan",
        .help = "Show where srun would put each rank, without starting any",
        .run = [options](const Environment& environment) { return plan(*options, environment); }};
    for (const PlacementOption& option : placement_options) {
        Argument argument{std::string("--") + option.name, &options->always_shown, "Accepted, as by srun"};
        if (std::string* text = text_of_option(options->texts, option.name))
            argument = {argument.names, text, option.help, option.argument};
        if (argument.names == "--host") argument.target = &options->hosts;
        command.arguments.push_back(std::move(argument));
    }
    for (std::size_t i = 0; i < srun_arguments.size(); ++i)
        command.arguments.push_back({srun_arguments[i].names, &options->srun_values[i],
                                     srun_arguments[i].help, srun_arguments[i].value_name});
    command.arguments.insert(
        command.arguments.end(),
        {{"-O,--overcommit", &options->overcommit, "Allow more ranks than slots"},
         {"--nodes", &options->nodes, "The allocation's nodes (default: this job's)", "LIST"},
         {"--topology", &options->topology, "Their hwloc XML; %n is a node's name (default: ask them)",
          "FILE"},
         {"--json", &options->json, "Print every rank, as JSON"}});
    return command;
}

} // namespace muster::cli
