#include "hosts/words.hpp"

#include <muster/descriptor.hpp>
#include <muster/srun_line.hpp>
#include <muster/text.hpp>

namespace muster {
namespace {

/// srun reads a list that has a slash as the name of a file.
std::string node_list(const std::string& value) {
    if (value.find('/') == std::string::npos) return value;
    std::vector<std::string> names;
    for (HostEntry& entry : parse_host_file(read_file(value), value).entries)
        names.push_back(std::move(entry.name));
    return join(names, ",");
}

bool parses(const PolicyTexts& texts) {
    try {
        parse_policy(texts);
        return true;
    } catch (const Error&) {
        return false;
    }
}

} // namespace

StepShape step_shape(const SrunLine& line, const Environment& environment) {
    constexpr std::pair<const char*, const char*> refused[] = {
        {"het-group", "a heterogeneous step is laid out by Slurm alone; use --app for several programs"},
        {"pack-group", "a heterogeneous step is laid out by Slurm alone; use --app for several programs"},
        {"relative", "write --host=+nINDEX"},
        {"nodefile", "write --hostfile=FILE"},
        {"no-allocate", "placement needs an allocation"},
        {"ntasks-per-socket", "write --map-by=ppr:N:package"},
        {"ntasks-per-core", "write --map-by=ppr:N:core"},
        {"ntasks-per-gpu", "write -n or --ntasks-per-node"},
        {"ntasks-per-tres", "write -n or --ntasks-per-node"},
    };
    for (const auto& [name, advice] : refused)
        if (line.find(name))
            throw Error("--{} and Muster's placement options contradict each other; {}", name, advice);

    StepShape shape;
    for (const char* variable : {"SLURM_CPUS_PER_TASK", "SRUN_CPUS_PER_TASK"})
        if (const auto value = lookup(environment, variable)) set_number(shape, "cpus-per-task", *value);
    shape.cpus_per_task_inherited = !line.find("cpus-per-task");
    for (const char* name : {"ntasks", "ntasks-per-node", "nodes", "cpus-per-task"})
        if (const auto value = line.find(name)) set_number(shape, name, *value);
    shape.overcommit = line.find("overcommit") || environment.contains("SLURM_OVERCOMMIT");
    shape.nodelist = node_list(line.find("nodelist").value_or(""));
    shape.exclude = node_list(line.find("exclude").value_or(""));
    shape.distribution = lower_case(line.find("distribution").value_or(""));
    // These choose no CPUs.
    for (const std::string cpu_bind = line.find("cpu-bind").value_or("");
         const auto word : split(cpu_bind, ','))
        if (word != "none" && word != "no" && word != "quiet" && word != "q" && word != "verbose" &&
            word != "v")
            shape.cpu_bind = cpu_bind;
    return shape;
}

PlacementTexts with_defaults(PlacementTexts own, PlacementTexts inherited, const StepShape& shape,
                             bool has_command) {
    const bool valid = parses(inherited.policy);
    const bool chooses_nodes =
        !(own.host + own.hostfile + own.rankfile + shape.nodelist).empty() || shape.min_nodes != 0;
    const bool chooses_order = !(own.rankfile + shape.distribution).empty() || shape.ranks_per_node;
    if (!chooses_nodes) {
        own.host = inherited.host;
        own.hostfile = inherited.hostfile;
        if (!chooses_order && (own.policy.map_by + own.policy.rank_by + shape.cpu_bind).empty())
            own.rankfile = inherited.rankfile;
    }
    if (own.app.empty() && !has_command) own.app = inherited.app;
    if (chooses_order) inherited.policy.map_by = inherited.policy.rank_by = "";
    if (!shape.cpu_bind.empty()) inherited.policy = {};
    for (const auto member :
         {&PolicyTexts::cpu_set, &PolicyTexts::map_by, &PolicyTexts::bind_to, &PolicyTexts::rank_by}) {
        if (!(own.policy.*member).empty()) continue;
        own.policy.*member = inherited.policy.*member;
        // A default that is wrong in itself stays, to be reported.
        if (valid && !parses(own.policy)) own.policy.*member = "";
    }
    return own;
}

} // namespace muster
