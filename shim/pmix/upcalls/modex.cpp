#include "upcalls.hpp"

namespace muster::shim::pmix {
namespace {

/// How long a rank that has committed gets to commit a missing key too. The library allows its local ranks
/// the same.
constexpr std::chrono::seconds time_for_missing_key{2};

/// The library packs each key as a C string. At worst a value that looks the same ends the wait early.
bool has_key(const Payload& values, const std::string& key) {
    return values &&
           (key.empty() || key.starts_with("pmix") || values->find(key + '\0') != std::string::npos);
}

pmix_status_t on_direct_modex(const pmix_proc_t* proc, const pmix_info_t infos[], std::size_t count,
                              pmix_modex_cbfunc_t callback, void* context) {
    // When a namespace is registered, the library repeats its open requests for it, but wants one answer.
    if (the_server() != nullptr && the_server()->modex.open_requests.contains(context)) return PMIX_SUCCESS;
    return upcall(answer_to(callback, context), [&](Server& server, const Completion<Payload>& done) {
        const auto owner = process_of(server.plan, *proc);
        if (!owner) {
            server.namespaces.register_unknown(*proc);
            return done(PMIX_ERR_NOT_FOUND);
        }
        const Directives directives(infos, count);
        const std::string key = directives.text(PMIX_REQUIRED_KEY).value_or("");
        const std::uint32_t timeout = directives.timeout_seconds();
        server.modex.open_requests.insert(context);
        const auto deliver = [&server, context, done, owner = *owner](Outcome outcome, Payload values) {
            server.modex.open_requests.erase(context);
            if (outcome == Outcome::not_found) values = server.modex.remembered(owner);
            const pmix_status_t status = values ? PMIX_SUCCESS : status_of(outcome);
            done(status, std::move(values));
        };
        server.namespaces.register_steps({owner->step}, [=, &server, name = *proc](bool known) {
            if (!known) server.namespaces.register_unknown(name);
            // Registering the step has given the library all that there is for the wildcard rank.
            if (known && number(owner->rank) == PMIX_RANK_WILDCARD) return deliver(Outcome::ok, nullptr);
            server.node.exchange().fetch(*owner, key, timeout, deliver);
        });
    });
}

} // namespace

void add_modex_upcall(pmix_server_module_t& module) {
    module.direct_modex = on_direct_modex;
}

Modex::Modex(Node& node) : node_(node) {
    node.exchange().provide = [this](const Fetch& request, Exchange::Delivered delivered) {
        if (!node_.rank_states().has(request.rank)) return delivered(Outcome::not_found, nullptr);
        const auto pending = pending_.emplace_back(std::make_shared<PendingGet>());
        pending->request = request;
        pending->delivered = std::move(delivered);
        pending->deadline.emplace(
            node_.loop(), [this, waiting = std::weak_ptr(pending)] { try_answer(waiting.lock(), true); });
        if (request.timeout_seconds > 0)
            pending->deadline->start(std::chrono::seconds(request.timeout_seconds));
        try_answer(pending, node_.rank_states().has_ended(request.rank));
    };
}

void Modex::has_committed(Rank rank) {
    committed_.insert(rank);
    for (const auto& pending : PendingGets(pending_))
        if (pending->request.rank == rank) try_answer(pending, false);
}

void Modex::has_ended(Rank rank) {
    for (const auto& pending : PendingGets(pending_))
        if (pending->request.rank == rank) try_answer(pending, true);
}

void Modex::try_answer(const std::shared_ptr<PendingGet>& pending, bool last_chance) {
    read(pending->request.rank, [this, pending, last_chance](Payload values) {
        if (!pending->delivered) return;
        const bool found = has_key(values, pending->request.key);
        if (!found && !last_chance) {
            if (committed_.contains(pending->request.rank)) pending->deadline->start(time_for_missing_key);
            return;
        }
        const bool timed_out = !found && pending->request.timeout_seconds > 0 &&
                               !node_.rank_states().has_ended(pending->request.rank);
        const Outcome outcome = timed_out ? Outcome::timed_out : values ? Outcome::ok : Outcome::not_found;
        pending->deadline->stop();
        pending_.remove(pending);
        std::exchange(pending->delivered, nullptr)(outcome, timed_out ? nullptr : std::move(values));
    });
}

void Modex::read(Rank rank, std::function<void(Payload)> then) {
    // The library would hold the request until the rank commits, which may be never.
    if (!committed_.contains(rank)) return then(nullptr);
    using Then = std::function<void(Payload)>;
    const pmix_dmodex_response_fn_t respond = [](pmix_status_t status, char* data, std::size_t size,
                                                 void* context) {
        const std::unique_ptr<Then> waiting(static_cast<Then*>(context));
        the_server()->node.loop().guard([&] {
            (*waiting)(status == PMIX_SUCCESS && data != nullptr ? make_payload({data, size}) : nullptr);
        });
    };
    const pmix_proc_t proc = proc_of(node_.context().plan, {node_.step().number, rank});
    auto* context = new Then(std::move(then));
    if (const pmix_status_t status = PMIx_server_dmodex_request(&proc, respond, context);
        status != PMIX_SUCCESS)
        respond(status, nullptr, 0, context);
}

Payload Modex::remembered(ProcessId owner) const {
    const auto found = remembered_.find(owner);
    return found == remembered_.end() ? nullptr : found->second;
}

} // namespace muster::shim::pmix
