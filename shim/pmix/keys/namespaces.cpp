#include "namespaces.hpp"

#include "keys.hpp"
#include "pmix/naming.hpp"
#include "pmix/upcalls/completion.hpp"

#include <algorithm>

namespace muster::shim::pmix {

void Namespaces::register_steps(const std::vector<StepNumber>& steps, std::function<void(bool)> then) {
    if (std::all_of(steps.begin(), steps.end(), [&](StepNumber step) { return step == node_.step().number; }))
        return then(true);
    node_.exchange().learn(steps, [this, steps, then = std::move(then)](bool known) {
        for (const StepNumber step : steps)
            if (known && registered_.insert(step).second) register_step(node_.exchange().step(step));
        // The loop takes things in order, so the library will have registered them by then.
        node_.loop().post([then, known] { then(known); });
    });
}

void Namespaces::register_step(const StepDescription& step) {
    const NodeContext& context = node_.context();
    register_keys(proc_of(context.plan, {step.number, {}}), keys_of_other_step(context, step));
}

void Namespaces::register_unknown(const pmix_proc_t& unknown) {
    register_keys(unknown, std::move(Infos().add(PMIX_REGISTER_NODATA, true)));
}

void Namespaces::register_keys(const pmix_proc_t& name, Infos infos) {
    const auto keys = std::make_shared<Infos>(std::move(infos));
    call_library(
        node_.loop(),
        [&](pmix_op_cbfunc_t callback, void* context) {
            return PMIx_server_register_nspace(name.nspace, 0, keys->data(), keys->size(), callback, context);
        },
        [keys](pmix_status_t status) { check(status, "register another step"); });
}

} // namespace muster::shim::pmix
