#include "upcalls.hpp"

#include <cstdlib>

namespace muster::shim::pmix {
namespace {

/// OpenPMIx 4 and 5 pass the members' values and their group information as one blob of two items. The
/// values have the fault that fence.cpp describes, so across steps they are left to direct modex.
std::string without_values(const pmix_byte_object_t& blob) {
    Unpacker items({blob.bytes, blob.size});
    items.next<std::uint32_t>(PMIX_UINT32);
    std::free(items.next<pmix_byte_object_t>(PMIX_BYTE_OBJECT).bytes);
    return {blob.bytes + items.used(), blob.size - items.used()};
}

/// What this node's members bring to the group.
Payload contribution_of(const Directives& directives, bool across_steps) {
    Packer packer;
    for (const pmix_info_t& info : directives) {
        if (!is_group_data(info)) continue;
        Infos reduced;
        if (across_steps && info.value.type == PMIX_BYTE_OBJECT)
            reduced.add_bytes(info.key, without_values(info.value.data.bo));
        packer.add_list(PMIX_INFO, reduced.size() > 0 ? reduced.data() : &info, 1);
    }
    return make_payload(packer.bytes());
}

void add_contributions(Infos& answer, std::string_view contributions) {
    std::string blobs;
    for (Unpacker all(contributions); !all.empty();) {
        const pmix_info_t& info = answer.keep(all.next_infos()).at(0);
        if (info.value.type == PMIX_BYTE_OBJECT)
            blobs.append(info.value.data.bo.bytes, info.value.data.bo.size);
        else
            answer.append(info.key, info.value.type) = info.value;
    }
    if (blobs.empty()) return;
    // The library frees this one.
    auto* given = static_cast<char*>(std::malloc(blobs.size()));
    if (given == nullptr) throw std::bad_alloc();
    answer.append(PMIX_GROUP_ENDPT_DATA, PMIX_BYTE_OBJECT).data.bo = {given, blobs.copy(given, blobs.size())};
}

pmix_status_t on_group(pmix_group_operation_t operation, char name[], const pmix_proc_t procs[],
                       std::size_t proc_count, const pmix_info_t infos[], std::size_t info_count,
                       pmix_info_cbfunc_t callback, void* context) {
    return upcall(answer_to(callback, context), [&](Server& server, const Completion<Infos>& done) {
        const Directives directives(infos, info_count);
        const bool constructing = operation == PMIX_GROUP_CONSTRUCT;
        const Exchange::Collective collective{constructing ? "construct" : "destruct",
                                              known_set(server.plan, procs, proc_count), name};
        const Payload contribution = contribution_of(directives, collective.members.size() > 1);
        done.limit_to(directives.timeout_seconds());
        const auto gathered = [=, members = std::vector(procs, procs + proc_count),
                               wants_id = directives.flag(PMIX_GROUP_ASSIGN_CONTEXT_ID)](
                                  Outcome outcome, const Collectives::Result& result) {
            Infos answer;
            if (constructing) answer.add_array(PMIX_GROUP_MEMBERSHIP, PMIX_PROC, members);
            if (constructing && wants_id) answer.add_size(PMIX_GROUP_CONTEXT_ID, result.context);
            if (constructing) add_contributions(answer, view(result.data));
            done(status_of(outcome), std::move(answer));
        };
        server.namespaces.register_steps(steps_of(collective.members), [=, &server](bool /*known*/) {
            server.node.exchange().gather(collective, contribution, gathered);
        });
    });
}

} // namespace

void add_group_upcall(pmix_server_module_t& module) {
    module.group = on_group;
}

} // namespace muster::shim::pmix
