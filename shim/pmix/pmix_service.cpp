#include "pmix_service.hpp"

#include "keys/advance_keys.hpp"
#include "keys/hardware_keys.hpp"
#include "upcalls/upcalls.hpp"

#include <muster/base/tcp.hpp>

#include <unistd.h>

#include <cstdlib>

namespace muster::shim::pmix {
namespace {

LibrarySocket start_for(const NodeContext& context, const Hardware& hardware,
                        const Directories& directories) {
    trace(context, loaded_library());
    Infos infos;
    infos.add(PMIX_SERVER_NSPACE, server_namespace(context.plan))
        .add(PMIX_SERVER_RANK, Rank{number(context.node)})
        .add(PMIX_HOSTNAME, context.host)
        .add(PMIX_HOSTNAME_KEEP_FQDN, true)
        .add(PMIX_NODEID, number(context.node));
    add_server_topology(infos, hardware);
    return start_library(upcalls(), std::move(infos), directories.session);
}

/// The library needs to know no more than who may connect.
void register_ranks(const Plan& plan, const std::vector<Task>& tasks) {
    pmix_proc_t proc = proc_of(plan, {plan.step.number, {}});
    const pmix_op_cbfunc_t ignore = [](pmix_status_t /*status*/, void* /*context*/) {};
    // It takes these in order, so waiting for the last is waiting for all.
    for (const Task& task : tasks) {
        proc.rank = number(task.rank);
        check(PMIx_server_register_client(&proc, geteuid(), getegid(), nullptr, ignore, nullptr),
              "register a rank");
    }
    Infos keys;
    keys.add(PMIX_JOB_SIZE, plan.step.layout.ranks.size());
    check(PMIx_server_register_nspace(proc.nspace, static_cast<int>(tasks.size()), keys.data(), keys.size(),
                                      nullptr, nullptr),
          "register the step");
}

Environment client_variables(const NodeContext& context, Rank rank, std::uint16_t librarys_port,
                             std::uint16_t port) {
    const Plan& plan = context.plan;
    const pmix_proc_t proc = proc_of(plan, {plan.step.number, rank});
    char** entries = nullptr;
    check(PMIx_server_setup_fork(&proc, &entries), "prepare a rank's environment");
    Environment variables = parse_environment(entries);
    PMIX_ARGV_FREE(entries);
    const std::string librarys = formatted(":{}", librarys_port);
    for (auto& [name, value] : variables)
        if (name.starts_with("PMIX_SERVER_URI") && value.ends_with(librarys))
            value.replace(value.size() - librarys.size() + 1, std::string::npos, std::to_string(port));

    const Environment users = users_variables(context);
    variables.merge(common_settings(users));
    // To reorder ranks, Open MPI reads where each one is, and hangs if it is not told.
    if (!locates_all_ranks(plan, plan.step) && !users.contains("OMPI_MCA_topo"))
        variables["OMPI_MCA_topo"] = "^treematch";
    return variables;
}

} // namespace

struct FrontEnd::State {
    State(const NodeContext& of_node, const Hardware& its_hardware, const Directories& its_directories)
        : context(of_node), hardware(its_hardware), directories(its_directories),
          library(start_for(context, hardware, directories)), loop(library_loop()),
          listener(listen_on(context.site.ports, Reach::loopback)) {}

    void offer_shared_store(const std::vector<Rank>& local_ranks);

    const NodeContext& context;
    const Hardware& hardware;
    const Directories& directories;
    LibrarySocket library;
    Loop loop;
    Descriptor listener;
    std::optional<Local> local;
    std::optional<StepKeys> keys;
    std::optional<ValueStore> values;
    std::optional<SharedStore> shared;
    std::optional<Server> server;
};

void FrontEnd::State::offer_shared_store(const std::vector<Rank>& local_ranks) try {
    const Plan& plan = context.plan;
    shared.emplace(directories.session + "/store", namespace_of(plan, plan.step.number),
                   plan.step.layout.ranks.size(), local_ranks,
                   SharedStore::Sources{.keys =
                                            [this, &plan](Format format) {
                                                return advance_keys(plan, *keys,
                                                                    format == Format::v3 ? 3 : 4);
                                            },
                                        .values =
                                            [this, &plan](Rank rank) {
                                                return values->find({plan.step.number, rank});
                                            }});
} catch (const Error& error) {
    // It is only a cache.
    trace(context, error.what());
}

FrontEnd::FrontEnd(const NodeContext& context, const Hardware& hardware, const Directories& directories)
    : state_(std::make_unique<State>(context, hardware, directories)) {
    trace(context, "the PMIx server has started");
}

FrontEnd::~FrontEnd() = default;

Loop& FrontEnd::loop() {
    return state_->loop;
}

void FrontEnd::prepare(std::vector<Task>& tasks) {
    State& state = *state_;
    const NodeContext& context = state.context;
    const Plan& plan = context.plan;
    const std::vector<Rank> local_ranks = plan.step.layout.ranks.ranks_on(context.node);
    register_ranks(plan, tasks);
    state.keys.emplace(context, plan.step,
                       &state.local.emplace(Local{context.node, tasks, state.hardware, state.directories}));
    state.values.emplace(plan.step.number, local_ranks, [&state](Rank rank) {
        if (state.shared) state.shared->has_changed(rank);
    });
    // Its index grows with the step.
    if (locates_all_ranks(plan, plan.step)) state.offer_shared_store(local_ranks);

    const Environment common =
        client_variables(context, tasks.front().rank, state.library.port(), own_port(state.listener.get()));
    for (Task& task : tasks) {
        Environment own = state.shared ? state.shared->variables_for(task.rank) : Environment();
        own["PMIX_RANK"] = std::to_string(number(task.rank));
        own.insert(common.begin(), common.end());
        own.merge(task.setup.set);
        task.setup.set = std::move(own);
    }
    trace(context, "the namespace is ready");
}

void FrontEnd::serve(Node& node, CleanupList& cleanup) {
    State& state = *state_;
    the_server() = &state.server.emplace(
        node, cleanup, std::move(state.listener),
        Server::Setup{state.library, *state.keys, *state.values, state.shared ? &*state.shared : nullptr});
}

void FrontEnd::task_has_ended(Rank rank) {
    state_->server->task_has_ended(rank);
}

void FrontEnd::step_has_ended(StepNumber step) {
    state_->server->step_has_ended(step);
}

} // namespace muster::shim::pmix
