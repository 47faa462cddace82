#include "pmix_service.hpp"

#include "pmix/keys/hardware_keys.hpp"
#include "pmix/keys/keys.hpp"
#include "pmix/upcalls/upcalls.hpp"
#include "shared_store.hpp"

#include <muster/base/tcp.hpp>

#include <unistd.h>

#include <cstdlib>

namespace muster::shim::pmix {
namespace {

pmix_server_module_t upcalls() {
    // The library answers NOT_SUPPORTED for those that stay null.
    pmix_server_module_t module{};
    for (const auto add :
         {add_abort_upcall, add_connect_upcalls, add_event_upcalls, add_fence_upcall, add_group_upcall,
          add_log_upcall, add_modex_upcall, add_name_upcalls, add_query_upcall, add_spawn_upcall})
        add(module);
    // job_control must stay null: with an upcall there, the library would remove files by its own rules.
    return module;
}

void start_library(const NodeContext& context, const Hardware& hardware, const Directories& directories) {
    Infos infos;
    infos.add(PMIX_SERVER_NSPACE, server_namespace(context.plan))
        .add(PMIX_SERVER_RANK, Rank{number(context.node)})
        .add(PMIX_HOSTNAME, context.host)
        .add(PMIX_HOSTNAME_KEEP_FQDN, true)
        .add(PMIX_NODEID, number(context.node))
        .add(PMIX_SERVER_TMPDIR, directories.session)
        .add(PMIX_SYSTEM_TMPDIR, directories.session);
    add_server_topology(infos, hardware);
    pmix_server_module_t module = upcalls();
    expect_library_listener();
    check(PMIx_server_init(&module, infos.data(), infos.size()), "start");
}

void register_step(const NodeContext& context, const Local& local) {
    // All before any task can connect: a fence that finds a client unregistered packs an older format.
    const Plan& plan = context.plan;
    pmix_proc_t proc = proc_of(plan, {plan.step.number, {}});
    Infos keys = keys_of_own_step(context, local);
    const pmix_op_cbfunc_t ignore = [](pmix_status_t /*status*/, void* /*context*/) {};
    // The library takes these in order, so waiting for the last is waiting for all.
    for (const Task& task : local.tasks) {
        proc.rank = number(task.rank);
        check(PMIx_server_register_client(&proc, geteuid(), getegid(), nullptr, ignore, nullptr),
              "register a rank");
    }
    check(PMIx_server_register_nspace(proc.nspace, static_cast<int>(local.tasks.size()), keys.data(),
                                      keys.size(), nullptr, nullptr),
          "register the step");
}

Environment client_variables(const NodeContext& context, Rank rank, std::uint16_t port) {
    const Plan& plan = context.plan;
    const pmix_proc_t proc = proc_of(plan, {plan.step.number, rank});
    char** entries = nullptr;
    check(PMIx_server_setup_fork(&proc, &entries), "prepare a rank's environment");
    Environment variables = parse_environment(entries);
    PMIX_ARGV_FREE(entries);
    variables.merge(common_settings(users_variables(context)));
    const std::string librarys = formatted(":{}", library_port());
    for (auto& [name, value] : variables)
        if (name.starts_with("PMIX_SERVER_URI") && value.ends_with(librarys))
            value.replace(value.size() - librarys.size() + 1, std::string::npos, std::to_string(port));
    return variables;
}

} // namespace

FrontEnd::FrontEnd(const NodeContext& context, const Hardware& hardware, const Directories& directories,
                   std::vector<Task>& tasks)
    : listener_(listen_on(context.site.ports, Reach::loopback)) {
    trace(context, loaded_library());
    std::optional<Environment> shared_store;
    if (suits_shared_store(context, directories, tasks)) shared_store = shared_store_variables();
    configure_library(shared_store, context.plan.debug);
    start_library(context, hardware, directories);
    loop_.emplace(library_loop());
    trace(context, "the PMIx server has started");

    register_step(context, {context.node, tasks, hardware, directories});
    Environment variables = client_variables(context, tasks.front().rank, own_port(listener_.get()));
    if (shared_store) variables.merge(*shared_store);
    for (Task& task : tasks) {
        variables["PMIX_RANK"] = std::to_string(number(task.rank));
        for (const auto& [name, value] : variables)
            task.setup.set[name] = value;
    }
    trace(context, "the namespace is registered");
}

void FrontEnd::serve(Node& node, CleanupList& cleanup) {
    the_server() = new Server(node, cleanup, std::move(listener_));
}

} // namespace muster::shim::pmix
