#include "server.hpp"

namespace muster::shim::pmix {
namespace {

pmix_status_t on_group(pmix_group_operation_t operation, char name[], const pmix_proc_t procs[],
                       std::size_t proc_count, const pmix_info_t infos[], std::size_t info_count,
                       pmix_info_cbfunc_t callback, void* context) {
    return upcall(answer_to(callback, context), [&](Server& server, const Completion<Infos>& done) {
        const Directives directives(infos, info_count);
        const ProcessSet members = known_set(server.plan, procs, proc_count);
        const bool constructing = operation == PMIX_GROUP_CONSTRUCT;
        const pmix_value_t* endpoints = directives.find(PMIX_GROUP_ENDPT_DATA);
        const Payload contribution = endpoints != nullptr && endpoints->type == PMIX_BYTE_OBJECT
                                         ? make_payload({endpoints->data.bo.bytes, endpoints->data.bo.size})
                                         : nullptr;
        const auto gathered = [=, membership = std::vector(procs, procs + proc_count),
                               wants_id = directives.flag(PMIX_GROUP_ASSIGN_CONTEXT_ID)](
                                  Outcome outcome, const Collectives::Result& result) {
            Infos answer;
            if (constructing) answer.add_array(PMIX_GROUP_MEMBERSHIP, PMIX_PROC, membership);
            if (wants_id) answer.add_size(PMIX_GROUP_CONTEXT_ID, result.context);
            if (result.data) answer.add_bytes(PMIX_GROUP_ENDPT_DATA, *result.data);
            done(status_of(outcome), std::move(answer));
        };
        const Exchange::Collective collective{constructing ? "construct" : "destruct", members, name};
        server.namespaces.introduce(steps_of(members), [=, &server](bool /*known*/) {
            server.node.exchange().gather(collective, contribution, gathered);
        });
    });
}

} // namespace

void add_group_upcall(pmix_server_module_t& module) {
    module.group = on_group;
}

} // namespace muster::shim::pmix
