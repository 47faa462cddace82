#pragma once

#include "pmix/infos.hpp"

#include <muster/net/loop.hpp>

namespace muster::shim::pmix {

/// The answer that an upcall owes the library. It is given exactly once: an error if the last copy is dropped
/// first, since a lost answer is a hung job. It always goes on a later turn of the loop, because before
/// OpenPMIx 6.1 an upcall may not answer before it returns.
template <class Result>
class Completion {
public:
    using Deliver = std::function<void(pmix_status_t, Result)>;

    Completion(Loop& loop, Deliver deliver)
        : callback_(std::make_shared<OnceCallback>(loop, std::move(deliver))) {}

    /// Has no effect after the first time.
    void operator()(pmix_status_t status, Result result = {}) const {
        callback_->complete(status, std::move(result));
    }

private:
    struct OnceCallback {
        OnceCallback(Loop& on, Deliver to) : loop(on), deliver(std::move(to)) {}
        OnceCallback(const OnceCallback&) = delete;
        OnceCallback& operator=(const OnceCallback&) = delete;
        ~OnceCallback() {
            loop.guard([this] { complete(PMIX_ERROR, {}); });
        }

        void complete(pmix_status_t status, Result result) {
            if (deliver)
                loop.post([to = std::exchange(deliver, nullptr), status,
                           result = std::move(result)]() mutable { to(status, std::move(result)); });
        }

        Loop& loop;
        Deliver deliver;
    };

    std::shared_ptr<OnceCallback> callback_;
};

struct Nothing {};

/// The library's usual kinds of callback.
Completion<Nothing>::Deliver answer_to(pmix_op_cbfunc_t callback, void* context);
Completion<Infos>::Deliver answer_to(pmix_info_cbfunc_t callback, void* context);

/// The other way round: a callback and its context for a call into the library. `done` is called on the
/// loop, also if the call fails at once.
void call_library(Loop& loop, const std::function<pmix_status_t(pmix_op_cbfunc_t, void*)>& call,
                  std::function<void(pmix_status_t)> done);

} // namespace muster::shim::pmix
