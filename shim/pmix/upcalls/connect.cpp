#include "upcalls.hpp"

namespace muster::shim::pmix {
namespace {

template <bool connecting>
pmix_status_t on_change(const pmix_proc_t procs[], std::size_t proc_count, const pmix_info_t infos[],
                        std::size_t info_count, pmix_op_cbfunc_t callback, void* context) {
    return upcall(answer_to(callback, context), [&](Server& server, const Completion<Nothing>& done) {
        const ProcessSet members = known_set(server.plan, procs, proc_count);
        done.limit_to(Directives(infos, info_count).timeout_seconds());
        const auto gathered = [&server, members, done](Outcome outcome, const Collectives::Result& result) {
            if (result.is_root) server.node.coordinator().send(Connection{steps_of(members), connecting});
            done(status_of(outcome));
        };
        server.namespaces.register_steps(steps_of(members), [&server, members, gathered](bool /*known*/) {
            server.node.exchange().gather({connecting ? "connect" : "disconnect", members}, nullptr,
                                          gathered);
        });
    });
}

} // namespace

void add_connect_upcalls(pmix_server_module_t& module) {
    module.connect = on_change<true>;
    module.disconnect = on_change<false>;
}

} // namespace muster::shim::pmix
