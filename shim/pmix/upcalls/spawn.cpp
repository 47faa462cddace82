#include "spawn_request.hpp"
#include "upcalls.hpp"

namespace muster::shim::pmix {
namespace {

SpawnApplication application_of(const pmix_app_t& app, const Directives& of_job) {
    const Directives own(app.info, app.ninfo);
    const auto option = [&](std::string_view key) {
        return own.text(key).value_or(of_job.text(key).value_or(""));
    };
    SpawnApplication application{
        .argv = {app.cmd != nullptr ? app.cmd : ""},
        .count = static_cast<std::uint32_t>(std::max(app.maxprocs, 0)),
        .directory = option(PMIX_WDIR),
        .environment = parse_environment(app.env),
        .host = option(PMIX_HOST),
        .hostfile = option(PMIX_HOSTFILE),
        .map_by = option(PMIX_MAPBY),
        .bind_to = option(PMIX_BINDTO),
    };
    for (char** word = app.argv; word != nullptr && *word != nullptr; ++word)
        if (word != app.argv) application.argv.emplace_back(*word);
    if (application.directory.empty() && app.cwd != nullptr) application.directory = app.cwd;
    if (const std::string ppr = option(PMIX_PPR); application.map_by.empty() && !ppr.empty())
        application.map_by = "ppr:" + ppr;
    for (const Directives& directives : {of_job, own})
        for (const pmix_info_t& info : directives) {
            const pmix_envar_t& variable = info.value.data.envar;
            if (info.key == std::string_view(PMIX_SET_ENVAR) && info.value.type == PMIX_ENVAR &&
                variable.envar != nullptr)
                application.environment[variable.envar] = variable.value != nullptr ? variable.value : "";
        }
    return application;
}

pmix_status_t on_spawn(const pmix_proc_t* proc, const pmix_info_t infos[], std::size_t info_count,
                       const pmix_app_t apps[], std::size_t app_count, pmix_spawn_cbfunc_t callback,
                       void* context) {
    const std::function deliver = [=](pmix_status_t status, StepNumber child) {
        pmix_proc_t name = proc_of(the_server()->plan, {child, {}});
        callback(status, status == PMIX_SUCCESS ? name.nspace : nullptr, context);
    };
    return upcall(deliver, [&](Server& server, const Completion<StepNumber>& done) {
        Spawn request{.parent = known_process(server.plan, *proc)};
        for (const pmix_app_t& app : std::span(apps, app_count))
            request.applications.push_back(application_of(app, Directives(infos, info_count)));
        request.must_initialize =
            !request.applications.empty() && request.applications[0].environment.contains("OMPI_PARENT_PORT");
        spawn(server.node, std::move(request), [done](const StepDescription* child) {
            if (child == nullptr) return done(PMIX_ERR_JOB_FAILED_TO_LAUNCH);
            done(PMIX_SUCCESS, child->number);
        });
    });
}

} // namespace

void add_spawn_upcall(pmix_server_module_t& module) {
    module.spawn = on_spawn;
}

} // namespace muster::shim::pmix
