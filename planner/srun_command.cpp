#include "srun_command.hpp"

#include "programs.hpp"
#include "slurm_queries.hpp"

#include <muster/base/installation.hpp>
#include <muster/base/process.hpp>
#include <muster/placement/slurm_distribution.hpp>
#include <muster/protocol/codec.hpp>
#include <muster/protocol/planner_messages.hpp>
#include <muster/request/placement_options.hpp>
#include <muster/step/hostlist.hpp>

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <unordered_map>

namespace muster::planner {
namespace {

using Words = std::vector<std::string>;

void append(Words& words, const Words& more) {
    words.insert(words.end(), more.begin(), more.end());
}

std::uint32_t divide_up(std::uint32_t total, std::uint32_t part) {
    return (total + part - 1) / part;
}

[[noreturn]] void become(const std::string& program, Words words, const Environment& environment) {
    words.insert(words.begin(), std::filesystem::path(program).filename());
    execvpe(program.c_str(), exec_array(words).data(), exec_array(environment_entries(environment)).data());
    throw system_failure("cannot run {}", program);
}

/// A descriptor that the next program inherits, of a file that holds `bytes`.
int leave_behind(std::string_view bytes) {
    Descriptor file = memory_file(bytes);
    keep_across_exec(file.get());
    return file.release();
}

/// srun's options without `replaced`, and without placement's own, which it would send to every node.
Words kept_options(const SrunLine& line, std::vector<std::string_view> replaced) {
    for (const PlacementOption& option : placement_options)
        if (option.argument != nullptr) replaced.emplace_back(option.name);
    return line.words_without(replaced);
}

/// Whether the user asked for a step that leaves the rest of its nodes to other steps.
bool asks_for_exact(const Invocation& invocation) {
    return invocation.line.find("exact") || invocation.line.find("exclusive") ||
           invocation.environment.contains("SLURM_EXACT") ||
           invocation.environment.contains("SLURM_EXCLUSIVE");
}

/// So that each task starts with all of the step's CPUs, for Muster to choose from.
Words binding_options(const Request& request, const BindingPlan& binding, bool new_job) {
    if (binding.policies.empty() && request.running.empty()) return {};
    Words options;
    if (binds_tasks()) options.emplace_back("--cpu-bind=none");
    // Where Slurm counts threads, it would give two ranks one core.
    const bool needs_cores = !binding.policies.empty() && binding.policies.front().bind != Level::node &&
                             !binding.policies.front().hwthreads && request.shape.cpus_per_task == 1;
    if (new_job && needs_cores) options.emplace_back("--ntasks-per-core=1");
    return options;
}

/// Slurm would name the step after muster-exec, and the job after srun.
Words name_option(const SrunLine& line, const Request& request) {
    if (line.find("job-name")) return {};
    return {"--job-name=" + std::filesystem::path(request.programs.front().argv.front()).filename().string()};
}

Words command_of(const Request& request, const Layout& layout, Invocation& invocation, Words& options) {
    if (!invocation.line.command.empty()) return invocation.line.command;
    append(options, name_option(invocation.line, request));
    Words command{Installation(Installation::Part::helper).path(Installation::Part::helper, "muster-exec")};
    for (std::size_t index = 0; index < request.programs.size(); ++index) {
        const Program& program = request.programs[index];
        command.push_back(formatted("ranks={}", layout.applications[index].ranks.size()));
        if (!program.directory.empty()) command.push_back("directory=" + program.directory);
        for (const std::string& argument : program.argv)
            command.push_back("arg=" + argument);
        for (const auto& [name, value] : program.environment)
            invocation.environment[program_variable(index, name)] = value;
    }
    return command;
}

[[noreturn]] void run_srun(Invocation& invocation, Words options, const Words& command,
                           const Placement& placement) {
    invocation.environment[placement_variable] = std::to_string(leave_behind(encode(placement)));
    options.emplace_back("--");
    append(options, command);
    become(invocation.srun, std::move(options), invocation.environment);
}

std::vector<std::uint32_t> slots_of(const Layout& layout, const Allocation& allocation,
                                    std::uint32_t cpus_per_task) {
    std::unordered_map<std::string_view, std::uint32_t> cpus;
    for (const AllocatedNode& node : allocation.nodes)
        cpus.emplace(node.name, node.cpus);
    std::vector<std::uint32_t> slots;
    for (const std::string& name : expand_hostlist(layout.nodes))
        slots.push_back(cpus.at(name) / cpus_per_task);
    return slots;
}

/// What to ask of salloc so that the ranks fit, on nodes that Slurm chooses.
Words size_options(const Request& request, std::uint32_t cpus_per_core) {
    const Program& first = request.programs.front();
    const StepShape& shape = request.shape;
    if (request.programs.size() == 1 && !first.count) return {};
    // The step may overfill the nodes of -N, but the job may not.
    if (first.policy.oversubscribe && shape.min_nodes != 0) return {};
    const BindingPolicy& binding = first.policy.binding;
    if (request.programs.size() == 1 && binding.per_object != 0 && binding.map == Level::node &&
        shape.min_nodes == 0 && shape.nodelist.empty())
        return {formatted("--nodes={}", divide_up(first.count.value_or(1), binding.per_object))};

    std::uint32_t ranks = 0;
    for (const Program& program : request.programs)
        ranks += program.count.value_or(1);
    Words options{formatted("--ntasks={}", std::max(ranks, shape.min_nodes))};
    if (request.programs.size() == 1 && first.policy.has_width && shape.cpus_per_task == 1)
        options.push_back(
            formatted("--cpus-per-task={}", binding.width * (binding.hwthreads ? 1 : cpus_per_core)));
    return options;
}

} // namespace

void launch_placed(Invocation invocation, const Request& request, const Allocation& allocation,
                   const Placement& placement) {
    const std::uint32_t cpus_per_task = request.shape.cpus_per_task;
    const auto slots = slots_of(placement.layout, allocation, cpus_per_task);
    const auto counts = placement.layout.ranks.counts();
    const bool overfull = !std::equal(counts.begin(), counts.end(), slots.begin(), std::less_equal{});
    // With -c, Slurm picks the step's CPUs itself, unless it may overcommit. A binding must have the choice.
    const bool has_cpus_per_task = cpus_per_task > 1 || !request.shape.cpus_per_task_inherited;
    const bool must_be_exact = !allocation.granted || asks_for_exact(invocation);
    const bool needs_all_cpus = has_cpus_per_task && !must_be_exact && !placement.binding.policies.empty();
    const bool exact = must_be_exact || (has_cpus_per_task && !needs_all_cpus);
    const Distribution distribution = distribution_for(placement.layout, slots, exact);

    Words options = kept_options(
        invocation.line, {"ntasks", "nodes", "nodelist", "exclude", "distribution", "ntasks-per-node"});
    append(options, distribution.options);
    append(options, binding_options(request, placement.binding, !allocation.granted));
    if (overfull || needs_all_cpus) options.emplace_back("--overcommit");
    if (!distribution.host_file.empty()) {
        options.push_back(formatted("--nodelist=/proc/self/fd/{}", leave_behind(distribution.host_file)));
        if (!allocation.granted && !overfull && !sizes_arbitrary_jobs())
            options.push_back(
                formatted("--mincpus={}", *std::max_element(counts.begin(), counts.end()) * cpus_per_task));
    }
    for (const char* name :
         {"SLURM_NTASKS_PER_NODE", "SLURM_NTASKS_PER_GPU", "SLURM_NTASKS_PER_TRES", "SLURM_HOSTFILE"})
        invocation.environment.erase(name);
    const Words command = command_of(request, placement.layout, invocation, options);
    run_srun(invocation, std::move(options), command, placement);
}

void launch_anywhere(Invocation invocation, const Request& request, const BindingPlan& binding) {
    Words options = kept_options(invocation.line, {});
    append(options, binding_options(request, binding, true));
    const Policy& policy = request.programs.front().policy;
    if (policy.ranking == Policy::Ranking::node) options.emplace_back("--distribution=cyclic");
    // Slurm would size the job by filling its first nodes, and a cycle skips the nodes that are full.
    const StepShape& shape = request.shape;
    if (policy.mapping == Policy::Mapping::node && shape.ranks && !shape.ranks_per_node &&
        shape.min_nodes != 0 && shape.min_nodes == shape.max_nodes) {
        const std::uint32_t most = divide_up(*shape.ranks, shape.min_nodes);
        if (*shape.ranks % shape.min_nodes == 0)
            options.push_back(formatted("--ntasks-per-node={}", most));
        else if (!shape.overcommit && !invocation.line.find("mincpus"))
            options.push_back(formatted("--mincpus={}", most * shape.cpus_per_task));
    }
    run_srun(invocation, std::move(options), invocation.line.command, {.binding = binding});
}

void launch_in_new_job(Invocation invocation, const Request& request, const std::vector<std::string>& nodes,
                       std::uint32_t cpus_per_core) {
    std::vector<std::string_view> replaced{"exclusive", "distribution", "ntasks"};
    if (!nodes.empty()) replaced.insert(replaced.end(), {"nodes", "nodelist", "ntasks-per-node"});
    Words words = job_options(invocation.line, replaced);
    append(words, {"--exclusive", "--kill-command"});
    if (!invocation.line.find("verbose")) words.emplace_back("--quiet");
    append(words, name_option(invocation.line, request));
    if (!nodes.empty())
        append(words, {"--nodelist=" + fold_hostlist(nodes), formatted("--nodes={}", nodes.size())});
    else
        append(words, size_options(request, cpus_per_core));
    // The same defaults have other names for salloc.
    for (const std::string name : {"ACCOUNT", "CONSTRAINT", "GPUS", "GPUS_PER_NODE", "GRES", "PARTITION",
                                   "QOS", "RESERVATION", "TIMELIMIT", "WCKEY"})
        if (const auto value = lookup(invocation.environment, "SLURM_" + name))
            invocation.environment["SALLOC_" + name] = *value;

    words.push_back(invocation.srun);
    append(words, invocation.line.words_without(std::array<std::string_view, 1>{"exclusive"}));
    if (!invocation.line.command.empty()) words.emplace_back("--");
    append(words, invocation.line.command);
    become(std::filesystem::path(invocation.srun).replace_filename("salloc"), std::move(words),
           invocation.environment);
}

} // namespace muster::planner
