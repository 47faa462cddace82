#include "reconcile.hpp"

namespace muster {
namespace {

using Mapping = Policy::Mapping;

/// -m block and -m cyclic stand in for a mapping that nothing else gives.
void adopt_distribution(Request& request) {
    const std::string& distribution = request.shape.distribution;
    for (Program& program : request.programs) {
        const PolicyTexts& texts = program.policy.texts;
        if (request.rank_file || !texts.map_by.empty() || !texts.rank_by.empty())
            throw contradiction("--distribution=" + distribution, request.rank_file ? "--rankfile"
                                                                  : !texts.map_by.empty()
                                                                      ? "--map-by=" + texts.map_by
                                                                      : "--rank-by=" + texts.rank_by);
        if (!leaves_room_for_placement(distribution))
            throw Error(
                "--distribution={} cannot go with --host, --hostfile, --app, --bind-to or --cpu-set; write block or "
                "cyclic, or use --map-by",
                distribution);
        if (distribution == "cyclic") program.policy.ranking = Policy::Ranking::node;
    }
    request.spread = distribution == "cyclic" || (!request.programs.front().hosts && !request.shape.pack);
}

/// Slurm's list of each rank's node is what --map-by=seq follows. A list of Muster's overrides the variable.
void adopt_sequence(Request& request) {
    const StepShape& shape = request.shape;
    if (has_lists(request)) {
        if (shape.sequence_source == "SLURM_HOSTFILE") return;
        throw contradiction(shape.sequence_source, "a list of hosts");
    }
    const auto hosts = std::make_shared<HostSpec>(parse_host_list(shape.sequence, shape.sequence_source));
    for (Program& program : request.programs) {
        const PolicyTexts& texts = program.policy.texts;
        if (!texts.rank_by.empty()) throw contradiction(shape.sequence_source, "--rank-by=" + texts.rank_by);
        if (!texts.map_by.empty() && !texts.map_by.starts_with(':'))
            throw contradiction(shape.sequence_source, "--map-by=" + texts.map_by);
        program.host_file = hosts;
        program.policy.mapping = Mapping::seq;
    }
}

/// With --cpu-bind Slurm binds, so a policy may only choose nodes.
void leave_binding_to_slurm(Policy& policy, const std::string& cpu_bind) {
    const PolicyTexts& texts = policy.texts;
    const bool names_object = policy.binding.map != Level::node && !texts.map_by.starts_with(':');
    const bool about_cpus = policy.binding.required || names_object || policy.mapping == Mapping::device;
    if (policy.binds && (about_cpus || policy.bind_chosen))
        throw contradiction("--cpu-bind=" + cpu_bind, !texts.bind_to.empty()   ? "--bind-to=" + texts.bind_to
                                                      : !texts.cpu_set.empty() ? "--cpu-set=" + texts.cpu_set
                                                      : !texts.map_by.empty()  ? "--map-by=" + texts.map_by
                                                                              : "--rank-by=" + texts.rank_by);
    policy.binds = false;
}

} // namespace

Error contradiction(std::string_view first, std::string_view second) {
    return Error("{} and {} contradict each other; keep one", first, second);
}

bool leaves_room_for_placement(std::string_view distribution) {
    return distribution.empty() || distribution == "block" || distribution == "cyclic";
}

bool is_wider_than_task(const Policy& policy, const StepShape& shape) {
    return shape.cpus_per_task > 1 && !shape.cpus_per_task_inherited &&
           policy.binding.width > shape.cpus_per_task;
}

void reconcile_with_srun(Request& request) {
    const StepShape& shape = request.shape;
    if (!shape.distribution.empty()) adopt_distribution(request);
    if (!shape.sequence_source.empty()) adopt_sequence(request);
    for (Program& program : request.programs) {
        Policy& policy = program.policy;
        policy.oversubscribe = policy.oversubscribe || shape.overcommit;
        policy.binding.threads_per_core = shape.threads_per_core;
        if (!shape.cpu_bind.empty()) leave_binding_to_slurm(policy, shape.cpu_bind);
        const bool same_count =
            policy.binding.map == Level::node && policy.binding.per_object == shape.ranks_per_node;
        const bool fixes_counts = (policy.mapping == Mapping::ppr && !same_count) ||
                                  policy.mapping == Mapping::seq || policy.mapping == Mapping::rankfile;
        if (shape.ranks_per_node && fixes_counts)
            throw contradiction(formatted("--ntasks-per-node={}", *shape.ranks_per_node),
                                request.rank_file ? "--rankfile" : "--map-by=" + policy.texts.map_by);
        if (is_wider_than_task(policy, shape))
            throw contradiction(formatted("-c {}", shape.cpus_per_task), "--map-by=" + policy.texts.map_by);
    }
}

} // namespace muster
