#include "collective_calls.hpp"

#include "pmix/naming.hpp"
#include "records.hpp"

namespace muster::shim::pmix {
namespace {

constexpr std::uint32_t max_spelled_out_ranks = 16384;

std::string_view name_of(Command kind) {
    switch (kind) {
    case Command::connect:
        return "connect";
    case Command::disconnect:
        return "disconnect";
    case Command::group_construct:
        return "construct";
    case Command::group_destruct:
        return "destruct";
    default:
        return "fence";
    }
}

} // namespace

void CollectiveCalls::enter(const CollectiveRequest& request, const Reply& reply) {
    if (request.has_open_membership) return reply(PMIX_ERR_NOT_SUPPORTED);
    const std::array whole_group{Proc{request.group, PMIX_RANK_WILDCARD}};
    auto members = request.kind == Command::group_destruct ? groups_.resolve(whole_group)
                                                           : groups_.resolve(request.members);
    if (!members || members->empty()) return reply(PMIX_ERR_BAD_PARAM);

    const Rank rank{reply.client().rank};
    const bool constructs = request.kind == Command::group_construct;
    const auto call = std::make_shared<Call>(Call{
        .kind = request.kind,
        .rank = rank,
        .group = std::string(request.group),
        .members = *members,
        .group_entries = request.group_entries,
        // A group's members go on to talk to each other, and Open MPI's Sessions have no fence before that.
        .collects = request.collects || (constructs && members->size() == 1),
        .wants_context = request.wants_context,
        .is_whole_step = *members == ProcessSet{{node_.step().number, everyone()}},
        .reply = reply,
    });
    if (constructs)
        for (const Proc& member : request.members)
            call->named_members.emplace_back(member.nspace, member.rank);
    node_.exchange().enter(
        {name_of(request.kind), std::move(*members), call->group}, Protocol::pmix, request.timeout_seconds,
        {rank, [this, call](std::string& records) { contribute(*call, records); },
         [this, call](const Collectives::Result& result) { absorb(*call, result); },
         [this, call](Outcome outcome, std::uint64_t context) { answer(*call, outcome, context); }});
}

void CollectiveCalls::contribute(const Call& call, std::string& records) {
    if (!call.group_entries.empty())
        append_record(records,
                      {Record::Kind::group_values, {node_.step().number, call.rank}, 0, call.group_entries});
    if (call.members.size() == 1 && node_.context().hosts.size() == 1) return;
    if (call.collects)
        values_.give(call.rank, records);
    else
        values_.give_overwritten(call.rank, call.is_whole_step, records);
}

void CollectiveCalls::absorb(const Call& call, const Collectives::Result& result) {
    values_.absorb(result.data, call.is_whole_step);
    if (shared_ != nullptr) shared_->update();
    if (call.kind == Command::group_construct) {
        // So that a position among the members can be counted.
        ProcessSet members = call.members;
        for (auto& [step, ranks] : members)
            if (ranks == everyone() && step == node_.step().number)
                ranks = {Rank{0}, node_.step().layout.ranks.size()};
        groups_.constructed(call.group, members, result.context, result.data);
    }
    if (call.kind == Command::group_destruct) groups_.destructed(call.group);

    // Open MPI disconnects with a fence that collects nothing.
    const bool disconnects =
        call.kind == Command::disconnect || (call.kind == Command::fence && !call.collects);
    for (const StepNumber step : steps_of(call.members))
        if (disconnects && step != node_.step().number) values_.disconnected(step);
    if (result.is_root && call.members.size() > 1 && (disconnects || call.kind == Command::connect))
        node_.coordinator().send(Connection{steps_of(call.members), !disconnects});
}

void CollectiveCalls::answer(const Call& call, Outcome outcome, std::uint64_t context) {
    const bool succeeded = outcome == Outcome::ok;
    if (succeeded && call.kind == Command::connect) return answer_connect(call);
    if (call.kind != Command::group_construct) return call.reply(status_of(outcome));
    std::vector<Proc> members;
    members.reserve(call.named_members.size());
    const std::uint32_t size = node_.step().layout.ranks.size();
    for (const auto& [nspace, rank] : call.named_members) {
        // Series 5 crashes on a rank in a group that has a wildcard among its members.
        const bool spells_out = rank == PMIX_RANK_WILDCARD && size <= max_spelled_out_ranks &&
                                nspace == call.reply.client().nspace;
        for (std::uint32_t each = 0; each < (spells_out ? size : 1); ++each)
            members.push_back({nspace, spells_out ? each : rank});
    }
    call.reply.constructed(status_of(outcome), members,
                           succeeded && call.wants_context ? std::optional(context) : std::nullopt);
}

void CollectiveCalls::answer_connect(const Call& call) {
    std::vector<StepNumber> steps = steps_of(call.members);
    std::erase(steps, node_.step().number);
    // One of them may have ended, and been forgotten, by now.
    node_.steps().learn(steps, [this, steps, reply = call.reply](bool /*known*/) {
        std::vector<Reply::Step> others;
        others.reserve(steps.size());
        for (const StepNumber step : steps)
            others.push_back(plan_reads_.advance(step, reply));
        reply.connected(others);
    });
}

} // namespace muster::shim::pmix
