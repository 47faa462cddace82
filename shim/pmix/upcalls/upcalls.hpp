#pragma once

#include "completion.hpp"
#include "pmix/naming.hpp"
#include "pmix/server.hpp"

// What the upcalls share. There is a file for each group of them.
namespace muster::shim::pmix {

/// The library answers NOT_SUPPORTED for those that stay null.
pmix_server_module_t upcalls();

/// Upcalls carry no pointer to their host. Null until the server admits clients.
Server*& the_server();

/// The exception barrier of an upcall. `handle` gets the server and the completion, and has answered if it
/// drops that. Its Error is the client's fault, and goes back as PMIx's word for that.
template <class Result, class Handle>
pmix_status_t upcall(std::function<void(pmix_status_t, Result)> deliver, Handle handle) noexcept {
    Server* server = the_server();
    if (server == nullptr) return PMIX_ERR_INIT;
    server->node.loop().guard([&] {
        const Completion<Result> done(server->node.loop(), std::move(deliver));
        try {
            handle(*server, done);
        } catch (const Error&) {
            done(PMIX_ERR_BAD_PARAM);
        }
    });
    return PMIX_SUCCESS;
}

/// These throw Error for a process outside the universe.
ProcessId known_process(const Plan& plan, const pmix_proc_t& proc);
ProcessSet known_set(const Plan& plan, const pmix_proc_t* procs, std::size_t count);

void add_abort_upcall(pmix_server_module_t& module);
void add_event_upcalls(pmix_server_module_t& module);
void add_log_upcall(pmix_server_module_t& module);
void add_name_upcalls(pmix_server_module_t& module);
void add_query_upcall(pmix_server_module_t& module);
void add_spawn_upcall(pmix_server_module_t& module);

} // namespace muster::shim::pmix
