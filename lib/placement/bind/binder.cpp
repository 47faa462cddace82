#include "binder.hpp"

#include <muster/request/words.hpp>
#include <muster/step/hostlist.hpp>

#include <algorithm>

namespace muster {
namespace {

template <class Map, class Make>
const auto& remembered(Map& answers, typename Map::key_type question, Make make) {
    auto answer = answers.find(question);
    if (answer == answers.end()) answer = answers.emplace(std::move(question), make()).first;
    return answer->second;
}

} // namespace

const Binder::State& Binder::start(const Hardware& hardware, const CpuSet& busy) {
    return remembered(starts_, {&hardware, busy}, [&] { return State{&hardware, busy, {}}; });
}

const Binder::State& Binder::after(const State& before, const Share& share) {
    return remembered(successors_, {&before, share}, [&] {
        const BindingPolicy& policy = policies_.at(share.policy);
        const NodeCpus& node = view(*before.hardware, share.policy);
        State state{before.hardware, before.used, {}};
        state.latest = share.lists.empty() ? assign_cpus(node, policy, share.count, state.used)
                                           : assign_listed_cpus(node, policy, share.lists, state.used);
        return state;
    });
}

std::uint32_t Binder::bindable(const State& state, std::size_t policy) {
    return remembered(bindable_, {&state, policy}, [&] {
        return count_bindable(view(*state.hardware, policy), policies_.at(policy), state.used);
    });
}

const NodeCpus& Binder::view(const Hardware& hardware, std::size_t policy) {
    return remembered(views_, {&hardware, policy}, [&] { return view_node(hardware, policies_.at(policy)); });
}

PlanBinder::PlanBinder(const BindingPlan& plan, const std::vector<Application>& applications)
    : plan_(plan), first_ranks_{0}, binder_(plan.policies) {
    for (std::size_t policy = 1; policy < plan.policies.size(); ++policy)
        first_ranks_.push_back(number(applications.at(policy).ranks.front()));
    for (const BusyCpus& busy : plan.busy) {
        const CpuSet cpus = CpuSet::parse(busy.cpus);
        for (std::string& name : expand_hostlist(busy.nodes))
            busy_.emplace(std::move(name), cpus);
    }
}

std::vector<const Binder::State*> PlanBinder::bind(const std::string& name, const Hardware& hardware,
                                                   std::span<const Rank> ranks) {
    const auto busy = busy_.find(name);
    const Binder::State* state = &binder_.start(hardware, busy == busy_.end() ? CpuSet() : busy->second);
    std::vector<const Binder::State*> states;
    while (!ranks.empty()) {
        // An application's ranks are consecutive.
        const auto next = std::upper_bound(first_ranks_.begin(), first_ranks_.end(), number(ranks.front()));
        const auto end = next == first_ranks_.end()
                             ? ranks.end()
                             : std::lower_bound(ranks.begin(), ranks.end(), Rank{*next});
        Share share{static_cast<std::size_t>(next - first_ranks_.begin() - 1),
                    static_cast<std::uint32_t>(end - ranks.begin()),
                    {}};
        if (const auto& lists = plan_.policies.at(share.policy).cpu_list_of_rank; !lists.empty())
            for (const Rank rank : ranks.first(share.count))
                share.lists.push_back(lists.at(number(rank) - first_ranks_[share.policy]));
        state = citing([&] { return "node " + name + ": "; }, [&] { return &binder_.after(*state, share); });
        states.push_back(state);
        ranks = ranks.subspan(share.count);
    }
    return states;
}

std::vector<CpuSet> bind_ranks(const BindingPlan& plan, const std::vector<Application>& applications,
                               const std::string& name, const Hardware& hardware,
                               std::span<const Rank> ranks) {
    if (plan.policies.empty()) return std::vector<CpuSet>(ranks.size());
    PlanBinder binder(plan, applications);
    std::vector<CpuSet> masks;
    for (const Binder::State* state : binder.bind(name, hardware, ranks))
        masks.insert(masks.end(), state->latest.masks.begin(), state->latest.masks.end());
    return masks;
}

} // namespace muster
