#include "upcalls.hpp"

#include <cstdlib>

namespace muster::shim::pmix {
namespace {

void fence_within_step(Server& server, const ProcessSet& members, Payload data,
                       const Completion<Payload>& done) {
    server.node.exchange().gather({"fence", members}, std::move(data),
                                  [done](Outcome outcome, const Collectives::Result& result) {
                                      done(status_of(outcome), result.data);
                                  });
}

/// OpenPMIx 4 and 5 number the ranks in a fence's data by the namespaces that the sending node has, so across
/// steps they would give values to the wrong ranks. Each rank's values go separately instead, and are kept
/// for direct modex.
void fence_across_steps(Server& server, const ProcessSet& members, bool collect,
                        const Completion<Payload>& done) {
    const auto gathered = [&server, members, done](Outcome outcome, const Collectives::Result& result) {
        FrameReader reader;
        for (std::string_view rest = view(result.data); !rest.empty();)
            if (auto frame = reader.take(rest))
                server.modex.remember(unpack<ProcessId>(frame->message), frame->payload);
        // Open MPI disconnects with a fence that collects nothing.
        if (result.is_root && !result.data)
            server.node.coordinator().send(Connection{steps_of(members), false});
        done(status_of(outcome));
    };
    // The collective is entered when the last of the reads below has let go of this.
    const std::shared_ptr<std::string> contribution(
        new std::string, [&server, members, gathered](std::string* all) {
            const std::unique_ptr<std::string> owner(all);
            server.node.loop().guard([&] {
                server.node.exchange().gather({"fence", members}, make_payload(std::move(*all)), gathered);
            });
        });
    if (!collect) return;
    const StepDescription& step = server.node.step();
    for (const Rank rank : step.layout.ranks.ranks_on(server.node.context().node))
        if (const ProcessId owner{step.number, rank}; contains(members, owner))
            server.modex.read(rank, [contribution, owner](const Payload& values) {
                contribution->append(frame_head(pack(owner), view(values).size())).append(view(values));
            });
}

pmix_status_t on_fence(const pmix_proc_t procs[], std::size_t proc_count, const pmix_info_t infos[],
                       std::size_t info_count, char* data, std::size_t size, pmix_modex_cbfunc_t callback,
                       void* context) {
    const std::unique_ptr<char, void (*)(void*)> owner(data, std::free);
    return upcall(answer_to(callback, context), [&](Server& server, const Completion<Payload>& done) {
        const Directives directives(infos, info_count);
        const ProcessSet members = known_set(server.plan, procs, proc_count);
        const bool collect = directives.flag(PMIX_COLLECT_DATA) && data != nullptr;
        done.limit_to(directives.timeout_seconds());
        if (members.size() > 1) return fence_across_steps(server, members, collect, done);
        fence_within_step(server, members, collect ? make_payload({data, size}) : nullptr, done);
    });
}

} // namespace

void add_fence_upcall(pmix_server_module_t& module) {
    module.fence_nb = on_fence;
}

} // namespace muster::shim::pmix
