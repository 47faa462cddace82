#include "completion.hpp"

namespace muster::shim::pmix {
namespace {

template <class T>
void release(void* object) {
    delete static_cast<T*>(object);
}

} // namespace

Completion<Nothing>::Deliver answer_to(pmix_op_cbfunc_t callback, void* context) {
    return [=](pmix_status_t status, Nothing /*result*/) {
        if (callback != nullptr) callback(status, context);
    };
}

Completion<Infos>::Deliver answer_to(pmix_info_cbfunc_t callback, void* context) {
    return [=](pmix_status_t status, Infos infos) {
        auto* kept = new Infos(std::move(infos));
        callback(status, kept->data(), kept->size(), context, release<Infos>, kept);
    };
}

void call_library(Loop& loop, const std::function<pmix_status_t(pmix_op_cbfunc_t, void*)>& call,
                  std::function<void(pmix_status_t)> done) {
    struct Call {
        Loop& loop;
        std::function<void(pmix_status_t)> done;
    };
    const pmix_op_cbfunc_t finish = [](pmix_status_t status, void* context) {
        const std::unique_ptr<Call> finished(static_cast<Call*>(context));
        finished->loop.guard(
            [&] { finished->done(status == PMIX_OPERATION_SUCCEEDED ? PMIX_SUCCESS : status); });
    };
    auto* context = new Call{loop, std::move(done)};
    if (const pmix_status_t status = call(finish, context); status != PMIX_SUCCESS) finish(status, context);
}

} // namespace muster::shim::pmix
