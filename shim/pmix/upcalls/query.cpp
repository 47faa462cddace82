#include "pmix/keys/step_keys.hpp"
#include "upcalls.hpp"

#include <muster/base/text.hpp>

namespace muster::shim::pmix {
namespace {

struct Query {
    std::string key;
    std::string process_set; ///< The qualifier of that name.
};

/// Adds the answer, if there is one. `steps` are those that are running.
void answer_query(Infos& answers, const Query& query, const Plan& plan,
                  const std::vector<StepDescription>& steps) {
    std::vector<std::string> namespaces;
    std::vector<std::string> sets;
    for (const StepDescription& step : steps) {
        namespaces.push_back(namespace_of(plan, step.number));
        for (std::size_t index = 0; index < step.layout.applications.size(); ++index) {
            sets.push_back(process_set_name(plan, step.number, index));
            if (query.key == PMIX_QUERY_PSET_MEMBERSHIP && query.process_set == sets.back())
                answers.add_array(PMIX_QUERY_PSET_MEMBERSHIP, PMIX_PROC,
                                  procs_of(plan, step.number, step.layout.applications[index].ranks));
        }
    }
    if (query.key == PMIX_QUERY_NAMESPACES) answers.add(PMIX_QUERY_NAMESPACES, join(namespaces, ","));
    if (query.key == PMIX_QUERY_NUM_PSETS) answers.add_size(PMIX_QUERY_NUM_PSETS, sets.size());
    if (query.key == PMIX_QUERY_PSET_NAMES) answers.add(PMIX_QUERY_PSET_NAMES, join(sets, ","));
    if (query.key == PMIX_QUERY_SPAWN_SUPPORT)
        answers.add(PMIX_QUERY_SPAWN_SUPPORT, join({PMIX_HOST, PMIX_HOSTFILE, PMIX_MAPBY, PMIX_PPR,
                                                    PMIX_BINDTO, PMIX_WDIR, PMIX_SET_ENVAR},
                                                   ","));
}

pmix_status_t on_query(pmix_proc_t* /*client*/, pmix_query_t* queries, std::size_t count,
                       pmix_info_cbfunc_t callback, void* context) {
    return upcall(answer_to(callback, context), [&](Server& server, const Completion<Infos>& done) {
        std::vector<Query> wanted;
        for (const pmix_query_t& query : std::span(queries, count))
            for (char** key = query.keys; key != nullptr && *key != nullptr; ++key)
                wanted.push_back(
                    {*key, Directives(query.qualifiers, query.nqual).text(PMIX_PSET_NAME).value_or("")});
        server.node.steps().list_running(
            [&server, wanted, done](const std::vector<StepDescription>& running) {
                Infos answers;
                for (const Query& query : wanted)
                    answer_query(answers, query, server.plan, running);
                if (answers.size() == 0) return done(PMIX_ERR_NOT_SUPPORTED);
                const pmix_status_t status =
                    answers.size() < wanted.size() ? PMIX_ERR_PARTIAL_SUCCESS : PMIX_SUCCESS;
                done(status, std::move(answers));
            });
    });
}

} // namespace

void add_query_upcall(pmix_server_module_t& module) {
    module.query = on_query;
}

} // namespace muster::shim::pmix
