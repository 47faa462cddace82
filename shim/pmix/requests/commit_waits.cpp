#include "commit_waits.hpp"

#include "pmix/relay/entries.hpp"

namespace muster::shim::pmix {
namespace {

/// How long a rank that has committed gets to commit a missing key too, as under OpenPMIx's own server.
constexpr std::chrono::seconds time_for_missing_key{2};

} // namespace

void CommitWaits::wait(const Fetch& request, bool from_other_node, Ready ready) {
    List& list = waiting_[request.rank];
    const auto waiting = list.emplace(list.end());
    waiting->request = request;
    waiting->from_other_node = from_other_node;
    waiting->ready = std::move(ready);
    check(list, waiting, false);
}

void CommitWaits::check(Rank rank) {
    List& list = waiting_[rank];
    for (auto waiting = list.begin(); waiting != list.end();)
        check(list, waiting++, false);
}

void CommitWaits::check(List& list, List::iterator waiting, bool is_due) {
    const Fetch& request = waiting->request;
    const auto entries = waiting->from_other_node ? values_.for_other_nodes(request.rank)
                                                  : values_.find({node_.step().number, request.rank});
    const bool is_there = entries && (request.key.empty() || has_key(*entries, request.key));
    const bool has_timeout = request.timeout_seconds > 0;
    if (is_there || is_due || !request.waits || node_.rank_states().has_ended(request.rank)) {
        const Outcome outcome = is_due && has_timeout ? Outcome::timed_out
                                : entries             ? Outcome::ok
                                                      : Outcome::not_found;
        const Ready ready = std::move(waiting->ready);
        list.erase(waiting);
        return ready(outcome);
    }
    if (!waiting->deadline && (has_timeout || entries))
        waiting->deadline.emplace(node_.loop(), [this, &list, waiting] { check(list, waiting, true); })
            .start(has_timeout ? std::chrono::seconds(request.timeout_seconds) : time_for_missing_key);
}

} // namespace muster::shim::pmix
