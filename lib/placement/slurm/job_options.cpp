#include "bind/binding_plan.hpp"
#include "step_draft.hpp"

#include <muster/step/hostlist.hpp>

namespace muster {
namespace {

using Mapping = Policy::Mapping;
using Ranking = Policy::Ranking;
using Changes = std::vector<OptionChange>;

bool counts_slots(const HostSpec* spec) {
    return spec != nullptr &&
           std::any_of(spec->entries.begin(), spec->entries.end(), [&](const HostEntry& entry) {
               return entry.count == HostEntry::Count::all ||
                      (spec->bare_means_all && entry.count == HostEntry::Count::none);
           });
}

/// For a job, Slurm goes round the packages only if its tasks have one CPU, no GPU and, in 24.11, no count
/// for each node.
bool would_share_a_package(const Program& program, const StepShape& shape) {
    const bool has_several = program.count.value_or(shape.ranks_per_node.value_or(1)) > 1 ||
                             program.has_list() || shape.gpus_per_node > 1;
    return program.policy.binds && spreads_over_objects(program.policy.binding) && has_several &&
           (shape.cpus_per_task > 1 || shape.counts_gpus() || shape.ranks_per_node || program.has_list());
}

/// Whether the number of ranks, or their CPUs, depend on what the nodes have. The job then takes them whole.
bool depends_on_hardware(const Request& request, bool names_nodes) {
    return std::any_of(request.programs.begin(), request.programs.end(), [&](const Program& program) {
        const Policy& policy = program.policy;
        const BindingPolicy& binding = policy.binding;
        const bool counts_objects =
            policy.span || policy.ranking == Ranking::span ||
            (policy.mapping == Mapping::ppr && (binding.map != Level::node || !names_nodes));
        const bool names_cpus =
            policy.has_width || !binding.cpu_set.empty() || !binding.device.empty() || request.rank_file;
        const bool may_overfill = policy.oversubscribe && !request.shape.overcommit &&
                                  (names_nodes || request.shape.min_nodes != 0);
        const bool chooses_nodes = !names_nodes && (!program.origin.empty() || policy.no_local);
        return counts_objects || would_share_a_package(program, request.shape) || names_cpus ||
               may_overfill || chooses_nodes || counts_slots(program.hosts.get()) ||
               counts_slots(program.host_file.get());
    });
}

/// What to ask for so that the ranks fit, on whole nodes that Slurm chooses.
void size_whole_nodes(Changes& changes, const Request& request) {
    const Program& first = request.programs.front();
    const StepShape& shape = request.shape;
    if (request.programs.size() == 1 && !first.count) return;
    const BindingPolicy& binding = first.policy.binding;
    // The step may overfill the nodes of -N, but the job may not.
    if (first.policy.oversubscribe && shape.min_nodes != 0)
        return changes.push_back({"ntasks", std::to_string(shape.min_nodes)});
    if (request.programs.size() == 1 && binding.per_object != 0 && binding.map == Level::node &&
        shape.min_nodes == 0 && shape.nodelist.empty())
        return changes.push_back(
            {"nodes", std::to_string(divide_up(first.count.value_or(1), binding.per_object))});

    std::uint32_t ranks = 0;
    for (const Program& program : request.programs)
        ranks += program.count.value_or(1);
    changes.push_back({"ntasks", std::to_string(std::max(ranks, shape.min_nodes))});
    if (request.programs.size() > 1 || !first.policy.has_width || shape.cpus_per_task != 1) return;
    changes.push_back({"cpus-per-task", std::to_string(binding.width)});
    if (!binding.hwthreads) changes.push_back({"threads-per-core", "1"});
}

SlurmStep job_of_whole_nodes(const Request& request, const std::vector<std::string>& nodes) {
    SlurmStep step{.changes = {{"exclusive", ""}, {"exact", std::nullopt}, {"distribution", std::nullopt}},
                   .needs_job = true};
    if (nodes.empty()) {
        size_whole_nodes(step.changes, request);
        return step;
    }
    const std::string count = std::to_string(nodes.size());
    step.changes.insert(step.changes.end(), {{"ntasks-per-node", std::nullopt},
                                             {"ntasks", count},
                                             {"nodes", count},
                                             {"nodelist", fold_hostlist(nodes)}});
    return step;
}

/// Where Slurm counts threads, it would give two ranks one core. And by default it may fill one package
/// first.
void ask_for_cores_of_job(Changes& changes, const Request& request) {
    const Policy& policy = request.programs.front().policy;
    if (policy.binds && policy.binding.bind != Level::node && !policy.binding.hwthreads &&
        !request.shape.overcommit)
        changes.push_back({"ntasks-per-core", "1"});
    if (policy.binds && spreads_over_objects(policy.binding))
        changes.push_back(
            {"distribution", policy.ranking == Ranking::node ? "cyclic:cyclic" : "block:cyclic"});
}

/// Slurm would size the job by filling its first nodes, and a cycle skips the nodes that are full.
void follow_order(Changes& changes, const Request& request, const SrunSettings& settings) {
    const Policy& policy = request.programs.front().policy;
    const StepShape& shape = request.shape;
    if (policy.ranking == Ranking::node) changes.push_back({"distribution", "cyclic"});
    if (policy.mapping != Mapping::node || !shape.ranks || shape.ranks_per_node || shape.min_nodes == 0 ||
        shape.min_nodes != shape.max_nodes)
        return;
    const std::uint32_t most = divide_up(*shape.ranks, shape.min_nodes);
    if (shape.overcommit) return;
    if (*shape.ranks % shape.min_nodes == 0)
        changes.push_back({"ntasks-per-node", std::to_string(most)});
    else if (!settings.contains("mincpus"))
        changes.push_back({"mincpus", std::to_string(most * shape.cpus_per_task)});
}

/// Slurm chooses the nodes and their counts.
SlurmStep job_anywhere(const Request& request, const SrunSettings& settings, const SlurmTraits& slurm) {
    const Program& program = request.programs.front();
    const StepShape& shape = request.shape;
    SlurmStep step;
    follow_order(step.changes, request, settings);
    ask_for_cores_of_job(step.changes, request);
    if (!program.policy.binds) return step;
    // How many cores -c is, and which CPUs the GPUs must follow, shows only in the job.
    step.needs_job = shape.cpus_per_task > 1 || shape.needs_masks();
    if (step.needs_job) return step;

    step.placement.binding =
        finish_binding({program.policy}, program.count.value_or(std::max(shape.min_nodes, 1U) *
                                                                shape.ranks_per_node.value_or(1)));
    step.placement.binding.local_memory = shape.local_memory;
    // The job is there for this step alone.
    step.changes.push_back({"exact", std::nullopt});
    if (shape.slurm_has_cpus_per_task) step.changes.push_back({"cpus-per-task", std::nullopt});
    if (slurm.binds_tasks) step.changes.push_back({"cpu-bind", "none"});
    return step;
}

/// The counts are known, and the CPUs will be once there is a job.
SlurmStep job_for_binding(const Request& request, const Allocation& cluster) {
    Request unbound = request;
    for (Program& program : unbound.programs)
        program.policy.binds = false;
    const Layout layout = place(unbound, cluster, {}).layout;
    const Counts counts = layout.ranks.counts();
    const std::uint32_t most = *std::max_element(counts.begin(), counts.end());
    SlurmStep step{.changes = {{"distribution", std::nullopt},
                               {"nodelist", layout.nodes},
                               {"nodes", std::to_string(counts.size())},
                               {"ntasks", std::to_string(most * counts.size())}},
                   .needs_job = true};
    if (!request.shape.overcommit) step.changes.push_back({"ntasks-per-node", std::to_string(most)});
    ask_for_cores_of_job(step.changes, request);
    return step;
}

} // namespace

SlurmStep plan_job(const Request& request, const SrunSettings& settings, const Allocation& cluster,
                   const SlurmTraits& slurm) {
    const std::vector<std::string> nodes = requested_nodes(request, cluster);
    if (depends_on_hardware(request, !nodes.empty())) return job_of_whole_nodes(request, nodes);
    if (nodes.empty()) return job_anywhere(request, settings, slurm);
    return binds(request) ? job_for_binding(request, cluster)
                          : plan_step(request, settings, cluster, {}, slurm);
}

Request for_own_job(Request request, std::size_t nodes) {
    StepShape& shape = request.shape;
    shape.exact = false; // There is no other step to leave CPUs to.
    Program& program = request.programs.front();
    const bool is_counted = program.count || shape.ranks_per_node || shape.counts_gpus();
    // srun's own default, for a job that it has sized.
    if (!is_counted && !has_lists(request) && !depends_on_hardware(request, false)) program.count = nodes;
    return request;
}

} // namespace muster
