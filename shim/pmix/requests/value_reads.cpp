#include "value_reads.hpp"

#include "plan_reads.hpp"
#include "pmix/naming.hpp"
#include "pmix/relay/entries.hpp"

namespace muster::shim::pmix {
namespace {

/// Whoever joins a fetch gives up on a missing key when its first reader does, so it must not be much later.
constexpr std::chrono::milliseconds time_to_join{100};

} // namespace

ValueReads::ValueReads(Node& node, ValueStore& values, SharedStore* shared)
    : node_(node), values_(values), shared_(shared), commit_waits_(node, values) {
    node.exchange().provide = [this](const Fetch& request, const Exchange::Delivered& delivered) {
        if (!node_.rank_states().has(request.rank)) return delivered(Outcome::not_found, nullptr);
        commit_waits_.wait(request, true, [this, rank = request.rank, delivered](Outcome outcome) {
            std::string record;
            if (outcome == Outcome::ok) values_.give(rank, record);
            delivered(outcome, make_payload(std::move(record)));
        });
    };
}

void ValueReads::get(ProcessId owner, const GetRequest& request, const Reply& reply) {
    // A read with qualifiers is always marked as immediate, and is not found by its key alone.
    const bool wants_latest = request.refresh || request.is_qualified;
    const auto held = values_.find(owner);
    if (held && !wants_latest && !request.key.empty() && has_key(*held, request.key))
        return give(owner, request.owner(), Way::any, *held, reply);
    if (request.immediate && !wants_latest) return reply(PMIX_ERR_NOT_FOUND);

    const ProcessId reader{node_.step().number, Rank{reply.client().rank}};
    const Fetch wanted{.rank = owner.rank,
                       .key = request.key,
                       .timeout_seconds = request.timeout_seconds,
                       .waits = !request.immediate && !is_reserved(request.key) && owner != reader};
    const Way way = request.is_qualified ? Way::by_socket : request.refresh ? Way::refreshing : Way::any;
    const Found found = [this, owner, reply, way, nspace = request.nspace, rank = request.rank,
                         waiter = node_.rank_states().waits_for_value(reader.rank, owner)](
                            Outcome outcome, std::string_view entries) {
        if (outcome != Outcome::ok) return reply(status_of(outcome));
        give(owner, {nspace, rank}, way, entries, reply);
    };
    if (wants_latest || wanted.timeout_seconds > 0 || !wanted.waits) return read(owner.step, wanted, found);
    read_together(owner, wanted, found);
}

void ValueReads::read_together(ProcessId owner, const Fetch& request, Found found) {
    const auto now = std::chrono::steady_clock::now();
    const std::pair same{owner, request.key};
    std::shared_ptr<SharedFetch>& newest = shared_fetches_[same];
    if (newest && now - newest->started < time_to_join) return newest->readers.push_back(std::move(found));

    newest = std::make_shared<SharedFetch>(SharedFetch{now, {std::move(found)}});
    read(owner.step, request, [this, same, finished = newest](Outcome outcome, std::string_view entries) {
        const auto listed = shared_fetches_.find(same);
        if (listed != shared_fetches_.end() && listed->second == finished) shared_fetches_.erase(listed);
        for (const Found& each : finished->readers)
            each(outcome, entries);
    });
}

void ValueReads::refresh(ProcessId owner, const Reply& reply) {
    read(owner.step, {.rank = owner.rank, .waits = false},
         [reply](Outcome /*outcome*/, std::string_view entries) { reply.refreshed(entries); });
}

void ValueReads::read(StepNumber step, const Fetch& request, Found found) {
    if (step != node_.step().number || !node_.rank_states().has(request.rank))
        return fetch(step, request, std::move(found));
    commit_waits_.wait(request, false,
                       [this, owner = ProcessId{step, request.rank}, found = std::move(found)](
                           Outcome outcome) { found(outcome, values_.find(owner).value_or("")); });
}

void ValueReads::fetch(StepNumber step, const Fetch& request, Found found) {
    node_.exchange().fetch(step, request,
                           [=, this, found = std::move(found)](Outcome outcome, const Payload& record) {
                               const auto held = values_.find({step, request.rank});
                               // The owner's node has finished, so what a fence has brought is the last word.
                               if (outcome == Outcome::not_found && held) return found(Outcome::ok, *held);
                               if (outcome != Outcome::ok) return found(outcome, {});
                               // A fence may have overtaken the answer.
                               const auto entries = values_.if_current(record);
                               if (!entries) return fetch(step, request, found);
                               // Other steps come and go, so only what a fence has collected of them is kept.
                               if (step == node_.step().number || held) values_.absorb(record);
                               found(outcome, *entries);
                           });
}

void ValueReads::give(ProcessId owner, const Proc& as_named, Way way, std::string_view entries,
                      const Reply& reply) {
    const Plan& plan = node_.context().plan;
    const bool maps = shared_ != nullptr && SharedStore::is_used_by(reply.client()) &&
                      as_named.rank == number(owner.rank) &&
                      step_of(plan, as_named.nspace) == plan.step.number;
    // Such a client of series 3 looks nowhere else. A later one keeps a copy of what it is sent, which can go
    // stale, and then looks at that copy first when it refreshes.
    const bool must_map = maps && reply.format() == Format::v3;
    const std::pair reader_and_owner{Rank{reply.client().rank}, owner.rank};
    const bool may_map =
        maps && way != Way::by_socket && (way == Way::any || !sent_.contains(reader_and_owner));
    const auto rest = must_map || may_map ? shared_->make_readable(owner.rank, reply.format()) : std::nullopt;
    if (must_map && !rest)
        return node_.rank_states().misbehaved(
            reader_and_owner.first,
            needs_files(reply.client(), formatted("those of rank {} find no room in them, or on their disk",
                                                  number(owner.rank))));
    if (rest && rest->empty()) return reply(PMIX_SUCCESS);
    if (maps) sent_.insert(reader_and_owner);
    reply.got(std::array{Reply::Values{as_named, rest ? std::string_view(*rest) : entries}});
}

} // namespace muster::shim::pmix
