#include "upcalls.hpp"

namespace muster::shim::pmix {
namespace {

void on_log(const pmix_proc_t* /*client*/, const pmix_info_t data[], std::size_t data_count,
            const pmix_info_t infos[], std::size_t info_count, pmix_op_cbfunc_t callback, void* context) {
    upcall(answer_to(callback, context), [&](Server& server, const Completion<Nothing>& done) {
        // Open MPI 5 marks its help messages with their file and topic, as they differ in host and rank.
        const Directives directives(infos, info_count);
        const bool folds = directives.flag(PMIX_LOG_AGG);
        const std::string topic =
            folds ? directives.text(PMIX_LOG_KEY).value_or("") + directives.text(PMIX_LOG_VAL).value_or("")
                  : "";
        std::vector<Log> messages;
        for (const pmix_info_t& item : Directives(data, data_count))
            for (const std::string_view channel : {PMIX_LOG_STDERR, PMIX_LOG_STDOUT})
                if (const auto text = Directives(&item, 1).text(channel))
                    messages.push_back(
                        {*text, folds && topic.empty() ? *text : topic, channel == PMIX_LOG_STDOUT});
        if (messages.empty()) return done(PMIX_ERR_NOT_SUPPORTED);
        for (const Log& message : messages)
            server.node.coordinator().ask(message,
                                          [done](const Answer& /*accepted*/) { done(PMIX_SUCCESS); });
    });
}

} // namespace

void add_log_upcall(pmix_server_module_t& module) {
    module.log = on_log;
}

} // namespace muster::shim::pmix
