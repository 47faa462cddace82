#include <muster/base/descriptor.hpp>
#include <muster/base/text.hpp>
#include <muster/request/srun_line.hpp>
#include <muster/request/words.hpp>

#include <algorithm>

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

/// From the value of -n, -N, -c or --ntasks-per-node, by its long name.
void set_number(StepShape& shape, std::string_view name, std::string_view value) {
    const auto parse = [&](std::string_view text) {
        // srun reads 2k as 2048.
        const bool in_kibi = text.ends_with('k') || text.ends_with('K');
        const auto kibi = parse_number<std::uint16_t>(text.substr(0, text.size() - 1));
        return citing(
            [&] { return formatted("--{}: ", name); },
            [&] { return parse_count(in_kibi && kibi ? std::to_string(*kibi * 1024) : text, "count"); });
    };
    if (name == "ntasks") shape.ranks = parse(value);
    if (name == "ntasks-per-node") shape.ranks_per_node = parse(value);
    if (name == "cpus-per-task") shape.cpus_per_task = parse(value);
    if (name == "nodes") {
        const auto dash = value.find('-');
        shape.min_nodes = parse(value.substr(0, dash));
        shape.max_nodes = std::max(shape.min_nodes, parse(value.substr(dash + 1)));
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

} // namespace muster
