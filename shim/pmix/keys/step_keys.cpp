#include "step_keys.hpp"

#include "hardware_keys.hpp"
#include "pmi/process_mapping.hpp"
#include "pmix/buffer.hpp"
#include "pmix/naming.hpp"

#include <muster/base/text.hpp>
#include <muster/step/hostlist.hpp>

#include <algorithm>
#include <filesystem>

namespace muster::shim::pmix {
namespace {

std::string list_of(const std::vector<Rank>& ranks) {
    std::string list;
    for (const Rank rank : ranks)
        list.append(list.empty() ? "" : ",").append(std::to_string(number(rank)));
    return list;
}

std::string policy_or(const std::string& policy, const char* slurms) {
    return policy.empty() ? slurms : policy;
}

} // namespace

std::string server_namespace(const Plan& plan) {
    return formatted("{}.shims{}", plan.universe, number(plan.step.number) + 1);
}

std::string process_set_name(const Plan& plan, StepNumber step, std::size_t application) {
    return formatted("{}/app{}", namespace_of(plan, step), application);
}

StepKeys::StepKeys(const NodeContext& context, StepDescription step, const Local* local)
    : context_(context), step_(std::move(step)), local_(local),
      hosts_(local != nullptr ? context.hosts : expand_hostlist(step_.layout.nodes)) {}

std::optional<NodeIndex> StepKeys::find_node(std::string_view host) {
    if (nodes_by_host_.empty())
        for (std::uint32_t node = 0; node < hosts_.size(); ++node)
            nodes_by_host_.emplace(hosts_[node], NodeIndex{node});
    const auto found = nodes_by_host_.find(std::string(host));
    return found == nodes_by_host_.end() ? std::nullopt : std::optional(found->second);
}

std::string StepKeys::of_job() const {
    const Plan& plan = context_.plan;
    Infos keys;
    keys.add(PMIX_JOBID, step_.slurm_id)
        .add(PMIX_JOB_SIZE, step_.layout.ranks.size())
        .add(PMIX_UNIV_SIZE, step_.slots)
        .add(PMIX_MAX_PROCS, step_.slots)
        .add(PMIX_NUM_NODES, static_cast<std::uint32_t>(hosts_.size()))
        .add(PMIX_NODE_LIST, join(hosts_, ","))
        .add(PMIX_JOB_NUM_APPS, static_cast<std::uint32_t>(step_.layout.applications.size()))
        .add(PMIX_NPROC_OFFSET, Rank{step_.rank_offset})
        .add(PMIX_CREDENTIAL, credential(plan.key));
    if (auto mapping = pmi::process_mapping(step_.layout.ranks, pmi::Protocol::pmi2))
        keys.add(PMIX_ANL_MAP, std::move(*mapping));
    if (step_.parent) keys.add(PMIX_SPAWNED, true).add(PMIX_PARENT_ID, proc_of(plan, *step_.parent));
    if (local_ == nullptr) return entries_of(keys);

    keys.add(PMIX_SERVER_NSPACE, server_namespace(plan))
        .add(PMIX_SERVER_RANK, Rank{number(local_->node)})
        .add(PMIX_MAPBY, policy_or(plan.binding.map_by, "slurm"))
        .add(PMIX_RANKBY, policy_or(plan.binding.rank_by, "slurm"))
        .add(PMIX_BINDTO, policy_or(plan.binding.bind_to, "slurm"))
        .add(PMIX_TMPDIR, local_->directories.session)
        .add(PMIX_NSDIR, local_->directories.step)
        .add(PMIX_TDIR_RMCLEAN, true);
    add_job_hardware(keys, local_->hardware);
    return entries_of(keys);
}

std::string StepKeys::maps() const {
    std::vector<std::string> lists;
    for (const std::vector<Rank>& ranks : step_.layout.ranks.ranks_by_node())
        lists.push_back(list_of(ranks));
    Infos keys;
    return entries_of(
        keys.add(PMIX_NODE_MAP, "raw:" + join(hosts_, ",")).add(PMIX_PROC_MAP, "raw:" + join(lists, ";")));
}

std::string StepKeys::of_application(std::uint32_t index) const {
    const Application& application = step_.layout.applications.at(index);
    std::error_code ignored;
    Infos keys;
    keys.add(PMIX_APPNUM, index)
        .add(PMIX_APP_SIZE, application.ranks.size())
        .add(PMIX_APPLDR, application.ranks.front())
        .add(PMIX_APP_ARGV, join(application.argv, " "))
        .add(PMIX_WDIR, application.directory.empty() ? std::filesystem::current_path(ignored).string()
                                                      : application.directory)
        .add(PMIX_PSET_NAME, process_set_name(context_.plan, step_.number, index));
    return entries_of(keys);
}

std::string StepKeys::of_node(NodeIndex node, bool insisted) const {
    const std::vector<Rank> ranks = step_.layout.ranks.ranks_on(node);
    const auto count = static_cast<std::uint32_t>(ranks.size());
    const std::string& host = hosts_.at(number(node));
    const bool is_local = local_ != nullptr && local_->node == node;
    Infos keys;
    keys.add(PMIX_HOSTNAME, host)
        .add(PMIX_NODEID, number(node))
        .add(PMIX_NODE_SIZE, first_node_rank(step_, node) + count)
        .add(PMIX_LOCAL_SIZE, count)
        .add(PMIX_LOCALLDR, ranks.front());
    // Open MPI takes another step's local peers for neighbours, but only in those ranks that happen to have
    // read that step's keys. Ranks that disagree on who shares their node hang in the next collective.
    if (is_local || insisted || host != context_.host) keys.add(PMIX_LOCAL_PEERS, list_of(ranks));
    add_node_hardware(keys, node, is_local ? &local_->hardware : nullptr);
    return entries_of(keys);
}

void StepKeys::add_location(Infos& keys, NodeIndex node, std::uint32_t application) const {
    keys.add(PMIX_HOSTNAME, hosts_.at(number(node)))
        .add(PMIX_NODEID, number(node))
        .add(PMIX_APPNUM, application);
}

std::string StepKeys::location(NodeIndex node, std::uint32_t application) const {
    Infos keys;
    add_location(keys, node, application);
    return entries_of(keys);
}

std::string StepKeys::of_rank(Rank rank) const {
    const NodeIndex node = step_.layout.ranks.node_of(rank);
    const std::vector<Rank> ranks = step_.layout.ranks.ranks_on(node);
    return of_rank(rank, node, std::lower_bound(ranks.begin(), ranks.end(), rank) - ranks.begin());
}

std::string StepKeys::of_rank(Rank rank, NodeIndex node, std::size_t local_rank) const {
    const std::uint32_t application = application_of(step_.layout, rank);
    Infos keys;
    add_location(keys, node, application);
    keys.add(PMIX_GLOBAL_RANK, Rank{step_.rank_offset + number(rank)})
        .add(PMIX_APP_RANK, Rank{*step_.layout.applications[application].ranks.position_of(rank)})
        .add(PMIX_LOCAL_RANK, static_cast<std::uint16_t>(local_rank))
        .add(PMIX_NODE_RANK, static_cast<std::uint16_t>(first_node_rank(step_, node) + local_rank));
    if (local_ == nullptr || local_->node != node) return entries_of(keys);

    keys.add(PMIX_PROCDIR, directory_of(local_->directories, rank));
    if (step_.parent) keys.add(PMIX_PARENT_ID, proc_of(context_.plan, *step_.parent));
    add_rank_hardware(keys, *local_, local_rank);
    return entries_of(keys);
}

} // namespace muster::shim::pmix
