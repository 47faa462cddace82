#pragma once

#include <muster/net/loop.hpp>
#include <muster/protocol/messages.hpp>

#include <list>

namespace muster::coordinator {

/// The universe's published names.
class Names {
public:
    /// A rank, and the name of its node. Steps number their nodes differently.
    struct Place {
        ProcessId process;
        std::string host;
    };
    using Found = std::function<void(Outcome, std::vector<Name>)>;

    explicit Names(Loop& loop) : loop_(loop) {}

    /// All or nothing. A key must be new within its range.
    Outcome publish(const Publish& request, const std::string& host);
    /// `found` is called at once unless the request waits.
    void lookup(Lookup request, std::string host, Found found);
    Outcome unpublish(const Unpublish& request);

    void ranks_have_ended(StepNumber step, const RankSet& ranks);
    void step_has_ended(StepNumber step);

private:
    struct Entry {
        Name name;
        std::string host;
        Range range;
        Persistence persistence;
    };
    struct Pending {
        Lookup request;
        std::string host;
        Found found;
        std::optional<Timer> deadline;
    };

    /// Answers if enough of the keys are there, and says whether it has.
    bool try_answer(const Pending& pending);

    Loop& loop_;
    std::multimap<std::string, Entry> entries_;
    std::list<Pending> pending_;
};

} // namespace muster::coordinator
