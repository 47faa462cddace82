#pragma once

#include "pmix/relay/wire.hpp"

#include <muster/protocol/frame.hpp>
#include <muster/protocol/messages.hpp>

namespace muster::shim::pmix {

/// The PMIx groups that this node's ranks are in. A group's name can stand where a namespace does.
class Groups {
public:
    explicit Groups(const Plan& plan) : plan_(plan) {}

    /// `records` are the data of the collective that has made it.
    void constructed(const std::string& name, const ProcessSet& members, std::uint64_t context,
                     const Payload& records);
    void destructed(const std::string& name) { members_.erase(name); }
    /// Null if there is no such group.
    [[nodiscard]] const ProcessSet* members_of(std::string_view name) const;
    /// What a member has shown to the group with that context id, as entries. It outlasts the group, since
    /// Open MPI destructs that at once.
    [[nodiscard]] std::optional<std::string> shown_by(ProcessId member, std::uint64_t context) const;
    void forget(StepNumber step) { shown_.erase(step); }

    // These give nothing for a name that is neither of the universe nor a group.
    /// The rank stays as it is if it is one of PMIx's special values.
    [[nodiscard]] std::optional<ProcessId> resolve(const Proc& proc) const;
    [[nodiscard]] std::optional<ProcessSet> resolve(std::span<const Proc> procs) const;

private:
    const Plan& plan_;
    std::map<std::string, ProcessSet, std::less<>> members_;
    std::map<StepNumber, std::map<std::pair<std::uint64_t, Rank>, std::string>> shown_;
};

} // namespace muster::shim::pmix
