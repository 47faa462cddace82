#include "upcalls.hpp"

#include "pmix/pmix_service.hpp"

namespace muster::shim::pmix {

Server::Server(Node& on, CleanupList& cleanup, Descriptor listener)
    : node(on), plan(on.context().plan), namespaces(on), modex(on),
      clients(on, cleanup, [this](Rank rank) { modex.has_committed(rank); }),
      acceptor(on.loop(), std::move(listener), [this](Descriptor socket, const ClientHandshake& client) {
          clients.admit(std::move(socket), client);
      }) {}

Server*& the_server() {
    static Server* server = nullptr;
    return server;
}

void task_has_ended(Rank rank) {
    the_server()->modex.has_ended(rank);
}

ProcessId known_process(const Plan& plan, const pmix_proc_t& proc) {
    if (const auto process = process_of(plan, proc)) return *process;
    throw Error("the universe has no namespace {}", proc.nspace);
}

ProcessSet known_set(const Plan& plan, const pmix_proc_t* procs, std::size_t count) {
    if (auto set = set_of(plan, {procs, count}); set && !set->empty()) return std::move(*set);
    throw Error("a process is not of the universe");
}

} // namespace muster::shim::pmix
