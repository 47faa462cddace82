#include "upcalls.hpp"

namespace muster::shim::pmix {
namespace {

/// Whichever ranks it names, an abort ends the step: the others could not go on without them.
pmix_status_t on_abort(const pmix_proc_t* proc, void* /*client*/, int code, const char message[],
                       pmix_proc_t /*targets*/[], std::size_t /*target_count*/, pmix_op_cbfunc_t callback,
                       void* context) {
    return upcall(answer_to(callback, context), [&](Server& server, const Completion<Nothing>& done) {
        const std::string_view text = message != nullptr ? message : "";
        server.node.rank_states().aborted(Rank{proc->rank}, code,
                                          text == "N/A" ? "" : text); // Open MPI's word for none
        done(PMIX_SUCCESS);
    });
}

} // namespace

void add_abort_upcall(pmix_server_module_t& module) {
    module.abort = on_abort;
}

} // namespace muster::shim::pmix
