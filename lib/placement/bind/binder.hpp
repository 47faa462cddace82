#pragma once

#include "cpu_assignment.hpp"

#include <muster/placement/binding.hpp>

#include <map>
#include <unordered_map>

namespace muster {

/// The ranks that one policy has on one node.
struct Share {
    std::size_t policy = 0;
    std::uint32_t count = 0;
    std::vector<std::uint32_t> lists; ///< Under a rank file, each rank's CPU list.
    auto operator<=>(const Share&) const = default;
};

/// Binds shares one after another, and remembers every answer: ten thousand identical nodes cost as much as
/// one.
class Binder {
public:
    /// A kind of node after some shares. It lives as long as its Binder.
    struct State {
        const Hardware* hardware = nullptr;
        CpuSet used;
        Bindings latest; ///< Of the last share.
    };

    /// `policies` may grow while this lives, but one that was used must not change.
    explicit Binder(const std::vector<BindingPolicy>& policies) : policies_(policies) {}

    /// `hardware` must outlive this.
    const State& start(const Hardware& hardware, const CpuSet& busy);
    const State& after(const State& before, const Share& share);
    /// How many more ranks can have CPUs of their own.
    std::uint32_t bindable(const State& state, std::size_t policy);
    const NodeCpus& view(const Hardware& hardware, std::size_t policy);

private:
    const std::vector<BindingPolicy>& policies_;
    std::map<std::pair<const Hardware*, CpuSet>, State> starts_;
    std::map<std::pair<const State*, Share>, State> successors_;
    std::map<std::pair<const State*, std::size_t>, std::uint32_t> bindable_;
    std::map<std::pair<const Hardware*, std::size_t>, NodeCpus> views_;
};

/// Replays a finished plan, node by node.
class PlanBinder {
public:
    PlanBinder(const BindingPlan& plan, const std::vector<Application>& applications);

    /// The state after each of the node's shares, so that their masks in turn are those of `ranks`. Equal
    /// results mean equal bindings. Throws Error, naming the node.
    std::vector<const Binder::State*> bind(const std::string& name, const Hardware& hardware,
                                           std::span<const Rank> ranks);

private:
    const BindingPlan& plan_;
    std::vector<std::uint32_t> first_ranks_; ///< Of each policy.
    std::unordered_map<std::string, CpuSet> busy_;
    Binder binder_;
};

} // namespace muster
