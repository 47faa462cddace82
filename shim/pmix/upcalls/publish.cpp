#include "pmix/buffer.hpp"
#include "upcalls.hpp"

#include <algorithm>

namespace muster::shim::pmix {
namespace {

Range range_in(const Directives& directives) {
    switch (directives.number(PMIX_RANGE).value_or(PMIX_RANGE_SESSION)) {
    case PMIX_RANGE_PROC_LOCAL:
        return Range::process;
    case PMIX_RANGE_LOCAL:
        return Range::node;
    case PMIX_RANGE_NAMESPACE:
        return Range::step;
    default:
        return Range::universe;
    }
}

Persistence persistence_in(const Directives& directives) {
    switch (directives.number(PMIX_PERSISTENCE).value_or(PMIX_PERSIST_APP)) {
    case PMIX_PERSIST_FIRST_READ:
        return Persistence::first_read;
    case PMIX_PERSIST_PROC:
        return Persistence::process;
    case PMIX_PERSIST_APP:
        return Persistence::step;
    default:
        return Persistence::universe;
    }
}

std::vector<std::string> keys_in(char** keys) {
    std::vector<std::string> list;
    for (; keys != nullptr && *keys != nullptr; ++keys)
        list.emplace_back(*keys);
    return list;
}

/// Text stays text, so that a program that speaks PMI can read it.
Name name_of(const pmix_info_t& info, ProcessId owner) {
    if (auto text = Directives(&info, 1).text(info.key)) return {info.key, std::move(*text), true, owner};
    return {info.key, Packer().add_list(PMIX_INFO, &info, 1).bytes(), false, owner};
}

/// Open MPI 5 publishes its ports, such as "3919314945.0:1205", for the whole session. One that outlived its
/// step would lead clients nowhere, and keep the next server from taking the name.
bool is_open_mpi_port(const Name& name) {
    return name.is_text && name.value.find_first_not_of("0123456789.:") == std::string::npos &&
           name.value.find(formatted(".{}:", number(name.owner.rank))) != std::string::npos;
}

void ask(Server& server, Question question, const Completion<Nothing>& done) {
    server.node.coordinator().ask(std::move(question),
                                  [done](const Answer& answer) { done(status_of(answer.outcome)); });
}

pmix_status_t on_publish(const pmix_proc_t* proc, const pmix_info_t infos[], std::size_t count,
                         pmix_op_cbfunc_t callback, void* context) {
    return upcall(answer_to(callback, context), [&](Server& server, const Completion<Nothing>& done) {
        const Directives directives(infos, count);
        Publish request{.range = range_in(directives), .persistence = persistence_in(directives)};
        // The standard's own keys are directives.
        for (const pmix_info_t& info : directives)
            if (!std::string_view(info.key).starts_with("pmix."))
                request.names.push_back(name_of(info, known_process(server.plan, *proc)));
        if (directives.number(PMIX_PERSISTENCE) == PMIX_PERSIST_SESSION &&
            std::all_of(request.names.begin(), request.names.end(), is_open_mpi_port))
            request.persistence = Persistence::step;
        ask(server, std::move(request), done);
    });
}

pmix_status_t on_unpublish(const pmix_proc_t* proc, char** keys, const pmix_info_t /*infos*/[],
                           std::size_t /*count*/, pmix_op_cbfunc_t callback, void* context) {
    return upcall(answer_to(callback, context), [&](Server& server, const Completion<Nothing>& done) {
        ask(server, Unpublish{known_process(server.plan, *proc), keys_in(keys)}, done);
    });
}

pmix_status_t on_lookup(const pmix_proc_t* proc, char** keys, const pmix_info_t infos[], std::size_t count,
                        pmix_lookup_cbfunc_t callback, void* context) {
    const std::function deliver = [=](pmix_status_t status, std::vector<Name> names) {
        std::vector<pmix_pdata_t> found(names.size());
        std::vector<OwnedInfos> unpacked;
        for (std::size_t i = 0; i < names.size(); ++i) {
            found[i].proc = proc_of(the_server()->plan, names[i].owner);
            names[i].key.copy(found[i].key, PMIX_MAX_KEYLEN);
            found[i].value = names[i].is_text
                                 ? pmix_value_t{PMIX_STRING, {.string = names[i].value.data()}}
                                 : unpacked.emplace_back(Unpacker(names[i].value).next_infos()).at(0).value;
        }
        callback(status, found.empty() ? nullptr : found.data(), found.size(), context);
    };
    return upcall(deliver, [&](Server& server, const Completion<std::vector<Name>>& done) {
        const Directives directives(infos, count);
        Lookup request{known_process(server.plan, *proc), keys_in(keys), range_in(directives)};
        // The standard has a count here, with 0 for all. Open MPI sends true.
        if (const auto wanted = directives.number(PMIX_WAIT); wanted || directives.flag(PMIX_WAIT))
            request.wait_for = wanted.value_or(0) > 0 ? *wanted : request.keys.size();
        request.timeout_seconds = directives.timeout_seconds();
        server.node.coordinator().ask(std::move(request), [done](Answer answer) {
            done(status_of(answer.outcome), std::move(answer.names));
        });
    });
}

} // namespace

void add_name_upcalls(pmix_server_module_t& module) {
    module.publish = on_publish;
    module.lookup = on_lookup;
    module.unpublish = on_unpublish;
}

} // namespace muster::shim::pmix
