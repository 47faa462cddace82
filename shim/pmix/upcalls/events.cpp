#include "pmix/buffer.hpp"
#include "pmix/pmix_service.hpp"
#include "upcalls.hpp"

#include <algorithm>

namespace muster::shim::pmix {
namespace {

/// Marks an event that has come from another node, so that it is not sent back.
constexpr const char* forwarded_mark = "muster.forwarded";

/// Nothing for the whole universe.
std::optional<ProcessSet> audience_of(const Plan& plan, pmix_data_range_t range, const pmix_proc_t& source,
                                      const Directives& directives) {
    if (range == PMIX_RANGE_NAMESPACE) return ProcessSet{{known_process(plan, source).step, everyone()}};
    if (range != PMIX_RANGE_CUSTOM) return std::nullopt;
    const pmix_value_t* targets = directives.find(PMIX_EVENT_CUSTOM_RANGE);
    if (targets != nullptr && targets->type == PMIX_PROC) return known_set(plan, targets->data.proc, 1);
    if (targets == nullptr || targets->type != PMIX_DATA_ARRAY || targets->data.darray->type != PMIX_PROC)
        throw Error("a custom range has no processes");
    return known_set(plan, static_cast<const pmix_proc_t*>(targets->data.darray->array),
                     targets->data.darray->size);
}

void forward(Server& server, pmix_status_t code, const pmix_proc_t& source, pmix_data_range_t range,
             const Directives& directives) {
    std::vector<pmix_info_t> details;
    // The receiving library would take its own mark for a sign that it has seen the event.
    std::copy_if(
        directives.begin(), directives.end(), std::back_inserter(details),
        [](const pmix_info_t& info) { return info.key != std::string_view("pmix.srvr.internal.notify"); });
    details.push_back(*Infos().add(forwarded_mark, true).data());
    Packer packer;
    packer.add(PMIX_STATUS, &code).add(PMIX_PROC, &source).add(PMIX_DATA_RANGE, &range);
    packer.add_list(PMIX_INFO, details.data(), details.size());
    server.node.coordinator().send(
        Event{audience_of(server.plan, range, source, directives), packer.bytes()});
}

/// It answers by its result, because OpenPMIx 4.2 has freed the callback's context by the time it is called.
pmix_status_t on_event(pmix_status_t code, const pmix_proc_t* source, pmix_data_range_t range,
                       pmix_info_t infos[], std::size_t count, pmix_op_cbfunc_t /*callback*/,
                       void* /*context*/) noexcept try {
    const Directives directives(infos, count);
    const bool stays_here =
        range == PMIX_RANGE_PROC_LOCAL || range == PMIX_RANGE_LOCAL || range == PMIX_RANGE_RM;
    // The library's own events, such as a lost connection, are for RankStates to report.
    const bool is_a_clients = the_server() != nullptr && process_of(the_server()->plan, *source);
    if (is_a_clients && !stays_here && !directives.flag(forwarded_mark))
        forward(*the_server(), code, *source, range, directives);
    return PMIX_OPERATION_SUCCEEDED;
} catch (const std::exception&) {
    return PMIX_ERR_BAD_PARAM;
}

} // namespace

void add_event_upcalls(pmix_server_module_t& module) {
    module.notify_event = on_event;
    // Every event in range is forwarded, so there is nothing to subscribe to.
    module.register_events = [](auto... /*request*/) -> pmix_status_t { return PMIX_OPERATION_SUCCEEDED; };
    module.deregister_events = [](auto... /*request*/) -> pmix_status_t { return PMIX_OPERATION_SUCCEEDED; };
}

void deliver_event(const Event& event) {
    Unpacker unpacker(event.packed);
    const auto code = unpacker.next<pmix_status_t>(PMIX_STATUS);
    // OpenPMIx 6.1 reads this, like the details, after the call has returned.
    const auto source = std::make_shared<pmix_proc_t>(unpacker.next<pmix_proc_t>(PMIX_PROC));
    const auto range = unpacker.next<pmix_data_range_t>(PMIX_DATA_RANGE);
    const auto details = std::make_shared<OwnedInfos>(unpacker.next_infos());
    call_library(
        the_server()->node.loop(),
        [&](pmix_op_cbfunc_t callback, void* context) {
            return PMIx_Notify_event(code, source.get(), range, details->data(), details->size(), callback,
                                     context);
        },
        [source, details](pmix_status_t /*status*/) {});
}

} // namespace muster::shim::pmix
