#include "upcalls.hpp"

namespace muster::shim::pmix {

pmix_server_module_t upcalls() {
    pmix_server_module_t module{};
    for (const auto add : {add_abort_upcall, add_event_upcalls, add_log_upcall, add_name_upcalls,
                           add_query_upcall, add_spawn_upcall})
        add(module);
    // job_control must stay null: with an upcall there, the library would remove files by its own rules.
    return module;
}

Server*& the_server() {
    static Server* server = nullptr;
    return server;
}

ProcessId known_process(const Plan& plan, const pmix_proc_t& proc) {
    if (const auto process = process_of(plan, proc)) return *process;
    throw Error("the universe has no namespace {}", proc.nspace);
}

ProcessSet known_set(const Plan& plan, const pmix_proc_t* procs, std::size_t count) {
    SetBuilder set;
    for (const pmix_proc_t& proc : std::span(procs, count))
        if (!set.add(process_of(plan, proc))) throw Error("a process is not of the universe");
    return set.take();
}

} // namespace muster::shim::pmix
