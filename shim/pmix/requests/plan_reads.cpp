#include "plan_reads.hpp"

#include "pmix/keys/advance_keys.hpp"
#include "pmix/relay/entries.hpp"

#include <muster/base/text.hpp>

#include <set>

namespace muster::shim::pmix {
namespace {

void give(const Reply& reply, const Proc& owner, std::string_view entries) {
    reply.got(std::array{Reply::Values{owner, entries}});
}

std::optional<NodeIndex> node_in_question(StepKeys& keys, std::optional<Rank> rank, const GetRequest& request,
                                          const std::string& own_host) {
    if (request.host) return keys.find_node(*request.host);
    if (request.node)
        return *request.node < keys.hosts().size() ? std::optional(NodeIndex(*request.node)) : std::nullopt;
    return rank ? keys.step().layout.ranks.node_of(*rank) : keys.find_node(own_host);
}

void get_of_application(const StepKeys& keys, std::optional<Rank> rank, const GetRequest& request,
                        const Reply& reply) {
    const Layout& layout = keys.step().layout;
    if (!rank) rank = Rank{keys.local() != nullptr ? reply.client().rank : 0};
    const std::uint64_t index = request.application.value_or(application_of(layout, *rank));
    if (index >= layout.applications.size()) return reply(PMIX_ERR_NOT_FOUND);
    const std::string entries = keys.of_application(index);
    // Before series 5, a client that names a rank looks among that rank's keys.
    const bool by_rank = request.rank < max_ranks && !request.application;
    give(reply, request.owner(), nest(PMIX_APP_INFO_ARRAY, entries) + (by_rank ? entries : ""));
}

bool is_map(std::string_view key) {
    return key == PMIX_NODE_MAP || key == PMIX_PROC_MAP;
}

void get_of_job(const StepKeys& keys, const GetRequest& request, const Reply& reply) {
    const std::string entries = is_map(request.key) ? keys.maps() : keys.of_job();
    for (const Entry& entry : read_entries(entries))
        if (entry.key == request.key)
            return give(reply, {request.nspace, PMIX_RANK_WILDCARD}, pack_entries({entry}));
    reply(PMIX_ERR_NOT_FOUND);
}

/// Before series 5, a client asks for any key of another step under the wildcard, so it must be given all.
void get_whole_step(const Plan& plan, const StepKeys& keys, const GetRequest& request, const Reply& reply) {
    const JobKeys advance = advance_keys(plan, keys, 3);
    const std::string of_job = advance.job + nested_entries(advance);
    std::vector<Reply::Values> all{{{request.nspace, PMIX_RANK_WILDCARD}, of_job}};
    for (const JobKeys::OfRank& of_rank : advance.ranks)
        all.push_back({{request.nspace, number(of_rank.rank)}, view(of_rank.entries)});
    reply.got(all);
}

} // namespace

PlanReads::PlanReads(Node& node, const StepKeys& own) : node_(node), plan_(node.context().plan) {
    steps_.emplace(own.step().number, Known{own});
}

PlanReads::Known& PlanReads::known(const StepDescription& step) {
    if (const auto found = steps_.find(step.number); found != steps_.end()) return found->second;
    return steps_.emplace(step.number, Known{{node_.context(), step, nullptr}}).first->second;
}

Reply::Step PlanReads::advance(StepNumber step, const Reply& reply) {
    Known& of_step = known(node_.steps().at(step));
    const int series = release_of(reply.client()).front();
    Payload& packed = of_step.advance[{series, reply.format()}];
    if (!packed) packed = pack_job_keys(advance_keys(plan_, of_step.keys, series), reply.format());
    return {namespace_of(plan_, step), packed};
}

bool PlanReads::get(StepNumber step, pmix_rank_t rank, const GetRequest& request, const Reply& reply) {
    const bool names_node = request.of_node || ((request.host || request.node) && is_reserved(request.key));
    if (!names_node && !request.of_application && rank != PMIX_RANK_WILDCARD && !is_reserved(request.key))
        return false;
    StepKeys& keys = known(node_.steps().at(step)).keys;
    const auto owner = rank < keys.step().layout.ranks.size() ? std::optional(Rank{rank}) : std::nullopt;
    if (names_node) {
        const auto node = node_in_question(keys, owner, request, node_.context().host);
        // PMIx_Resolve_peers reads LOCAL_PEERS like this before series 5. The library's own reads are
        // optional.
        const bool insists = request.key == PMIX_LOCAL_PEERS && request.host && !request.optional;
        if (node)
            give(reply, {request.nspace, PMIX_RANK_WILDCARD},
                 nest(PMIX_NODE_INFO_ARRAY, keys.of_node(*node, insists)));
        else
            reply(PMIX_ERR_NOT_FOUND);
    } else if (request.of_application) {
        get_of_application(keys, owner, request, reply);
    } else if (owner) {
        const std::string entries = keys.of_rank(*owner);
        if (!has_key(entries, request.key)) return false;
        give(reply, request.owner(), entries);
    } else if (keys.local() == nullptr && !is_map(request.key)) {
        get_whole_step(plan_, keys, request, reply);
    } else {
        get_of_job(keys, request, reply);
    }
    return true;
}

void PlanReads::resolve(const ResolveRequest& request, const Reply& reply) {
    const std::optional<std::string> host(request.host);
    if (request.nspace.empty())
        return node_.steps().list_running(
            [=, this](const auto& running) { resolve_among(running, host, reply); });
    const auto step = step_of(plan_, request.nspace);
    if (!step) return reply(PMIX_ERR_INVALID_NAMESPACE);
    node_.steps().learn({*step}, [=, this](bool is_known) {
        if (!is_known) return reply(PMIX_ERR_INVALID_NAMESPACE);
        resolve_among({&node_.steps().at(*step), 1}, host, reply);
    });
}

void PlanReads::resolve_among(std::span<const StepDescription> steps, const std::optional<std::string>& host,
                              const Reply& reply) {
    if (!host) {
        std::vector<std::string> hosts;
        std::set<std::string_view> seen;
        for (const StepDescription& step : steps)
            for (const std::string& name : known(step).keys.hosts())
                if (seen.insert(name).second) hosts.push_back(name);
        return reply.resolved_nodes(join(hosts, ","));
    }
    std::list<std::string> namespaces;
    std::vector<Proc> peers;
    for (const StepDescription& step : steps)
        if (const auto node = known(step).keys.find_node(host->empty() ? node_.context().host : *host)) {
            const std::string& nspace = namespaces.emplace_back(namespace_of(plan_, step.number));
            for (const Rank rank : step.layout.ranks.ranks_on(*node))
                peers.push_back({nspace, number(rank)});
        }
    reply.resolved_peers(peers);
}

} // namespace muster::shim::pmix
