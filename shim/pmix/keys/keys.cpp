#include "keys.hpp"

#include "hardware_keys.hpp"
#include "pmix/naming.hpp"

#include <muster/base/text.hpp>
#include <muster/step/hostlist.hpp>

#include <filesystem>

namespace muster::shim::pmix {
namespace {

/// The step that is being registered.
struct Subject {
    const Plan& plan;
    const StepDescription& step;
    const std::vector<std::string>& hosts;
    const std::string& own_host;
    const Local* local; ///< Null for another step.
};

/// The library derives LOCAL_PEERS from them, which another step must not have here.
bool gets_maps(const Subject& subject) {
    return subject.local != nullptr && has_maps(subject.step);
}

std::string list_of(const std::vector<Rank>& ranks) {
    std::string list;
    for (const Rank rank : ranks)
        list.append(list.empty() ? "" : ",").append(std::to_string(number(rank)));
    return list;
}

std::string policy_or(const std::string& policy, const char* slurms) {
    return policy.empty() ? slurms : policy;
}

void add_job_keys(Infos& keys, const Subject& subject) {
    const StepDescription& step = subject.step;
    keys.add(PMIX_JOBID, step.slurm_id)
        .add(PMIX_JOB_SIZE, step.layout.ranks.size())
        .add(PMIX_UNIV_SIZE, step.slots)
        .add(PMIX_MAX_PROCS, step.slots)
        .add(PMIX_NUM_NODES, static_cast<std::uint32_t>(subject.hosts.size()))
        .add(PMIX_JOB_NUM_APPS, static_cast<std::uint32_t>(step.layout.applications.size()))
        .add(PMIX_NPROC_OFFSET, Rank{step.rank_offset})
        .add(PMIX_CREDENTIAL, credential(subject.plan.key));
    if (step.parent) keys.add(PMIX_SPAWNED, true).add(PMIX_PARENT_ID, proc_of(subject.plan, *step.parent));
    if (subject.local == nullptr) return;

    const BindingPlan& binding = subject.plan.binding;
    keys.add(PMIX_SERVER_NSPACE, server_namespace(subject.plan))
        .add(PMIX_SERVER_RANK, Rank{number(subject.local->node)})
        .add(PMIX_MAPBY, policy_or(binding.map_by, "slurm"))
        .add(PMIX_RANKBY, policy_or(binding.rank_by, "slurm"))
        .add(PMIX_BINDTO, policy_or(binding.bind_to, "slurm"))
        .add(PMIX_TMPDIR, subject.local->directories.session)
        .add(PMIX_NSDIR, subject.local->directories.step)
        .add(PMIX_TDIR_RMCLEAN, true);
    add_job_hardware(keys, subject.local->hardware);
}

Infos application_keys(const Subject& subject, std::uint32_t index) {
    const Application& application = subject.step.layout.applications[index];
    std::error_code ignored;
    Infos keys;
    keys.add(PMIX_APPNUM, index)
        .add(PMIX_APP_SIZE, application.ranks.size())
        .add(PMIX_APPLDR, application.ranks.front())
        .add(PMIX_APP_ARGV, join(application.argv, " "))
        .add(PMIX_WDIR, application.directory.empty() ? std::filesystem::current_path(ignored).string()
                                                      : application.directory)
        .add(PMIX_PSET_NAME, process_set_name(subject.plan, subject.step.number, index));
    return keys;
}

Infos node_keys(const Subject& subject, NodeIndex node, const std::vector<Rank>& ranks) {
    const auto count = static_cast<std::uint32_t>(ranks.size());
    const std::string& host = subject.hosts[number(node)];
    const bool is_local = subject.local != nullptr && subject.local->node == node;
    Infos keys;
    keys.add(PMIX_HOSTNAME, host)
        .add(PMIX_NODEID, number(node))
        .add(PMIX_NODE_SIZE, first_node_rank(subject.step, node) + count);
    add_node_hardware(keys, node, is_local ? &subject.local->hardware : nullptr);
    // The library derives the rest from the maps.
    if (gets_maps(subject)) return keys;

    keys.add(PMIX_LOCAL_SIZE, count).add(PMIX_LOCALLDR, ranks.front());
    // Open MPI takes another step's local peers for neighbours, but only in those ranks that happen to have
    // read that step's keys. Ranks that disagree on who shares their node hang in the next collective.
    if (is_local || host != subject.own_host) keys.add(PMIX_LOCAL_PEERS, list_of(ranks));
    return keys;
}

Infos rank_keys(const Subject& subject, NodeIndex node, std::size_t local_rank, Rank rank) {
    const StepDescription& step = subject.step;
    const std::uint32_t application = application_of(step.layout, rank);
    Infos keys;
    keys.add(PMIX_RANK, rank)
        .add(PMIX_GLOBAL_RANK, Rank{step.rank_offset + number(rank)})
        .add(PMIX_APPNUM, application)
        .add(PMIX_APP_RANK, Rank{*step.layout.applications[application].ranks.position_of(rank)})
        .add(PMIX_LOCAL_RANK, static_cast<std::uint16_t>(local_rank))
        .add(PMIX_NODE_RANK, static_cast<std::uint16_t>(first_node_rank(step, node) + local_rank))
        .add(PMIX_NODEID, number(node));
    // The library derives this from the maps.
    if (!gets_maps(subject)) keys.add(PMIX_HOSTNAME, subject.hosts[number(node)]);
    if (subject.local == nullptr || subject.local->node != node) return keys;

    keys.add(PMIX_PROCDIR, directory_of(subject.local->directories, rank));
    if (step.parent) keys.add(PMIX_PARENT_ID, proc_of(subject.plan, *step.parent));
    add_rank_hardware(keys, *subject.local, local_rank);
    return keys;
}

void add_node_and_ranks(Infos& keys, const Subject& subject, NodeIndex node, const std::vector<Rank>& ranks) {
    keys.add(PMIX_NODE_INFO_ARRAY, node_keys(subject, node, ranks));
    for (std::size_t local_rank = 0; local_rank < ranks.size(); ++local_rank)
        keys.add(PMIX_PROC_INFO_ARRAY, rank_keys(subject, node, local_rank, ranks[local_rank]));
}

void add_every_node(Infos& keys, const Subject& subject) {
    const std::vector<std::vector<Rank>> ranks_by_node = subject.step.layout.ranks.ranks_by_node();
    std::vector<std::string> lists;
    for (const std::vector<Rank>& ranks : ranks_by_node) {
        add_node_and_ranks(keys, subject, NodeIndex(lists.size()), ranks);
        lists.push_back(list_of(ranks));
    }
    const std::string hosts = join(subject.hosts, ",");
    // The library takes these lists as they are. Its own generators would compress them, only for it to
    // expand them again.
    if (gets_maps(subject))
        keys.add(PMIX_NODE_MAP, "raw:" + hosts).add(PMIX_PROC_MAP, "raw:" + join(lists, ";"));
    else
        keys.add(PMIX_NODE_LIST, hosts);
}

void add_own_node(Infos& keys, const Subject& subject) {
    const RankMap& map = subject.step.layout.ranks;
    if (subject.local != nullptr)
        add_node_and_ranks(keys, subject, subject.local->node, map.ranks_on(subject.local->node));
    // PMIx_Init fails unless the last rank has some data.
    const Rank last{map.size() - 1};
    const NodeIndex node = map.node_of(last);
    if (subject.local == nullptr || subject.local->node != node)
        keys.add(PMIX_PROC_INFO_ARRAY, rank_keys(subject, node, map.ranks_on(node).size() - 1, last));
}

Infos keys_of(const Subject& subject) {
    Infos keys;
    add_job_keys(keys, subject);
    for (std::uint32_t index = 0; index < subject.step.layout.applications.size(); ++index)
        keys.add(PMIX_APP_INFO_ARRAY, application_keys(subject, index));
    if (has_maps(subject.step))
        add_every_node(keys, subject);
    else
        add_own_node(keys, subject);
    return keys;
}

} // namespace

std::string server_namespace(const Plan& plan) {
    return formatted("{}.shims{}", plan.universe, number(plan.step.number) + 1);
}

std::string process_set_name(const Plan& plan, StepNumber step, std::size_t application) {
    return formatted("{}/app{}", namespace_of(plan, step), application);
}

Infos keys_of_own_step(const NodeContext& context, const Local& local) {
    return keys_of({context.plan, context.plan.step, context.hosts, context.host, &local});
}

Infos keys_of_other_step(const NodeContext& context, const StepDescription& step) {
    return keys_of({context.plan, step, expand_hostlist(step.layout.nodes), context.host, nullptr});
}

} // namespace muster::shim::pmix
