#include <muster/base/error.hpp>
#include <muster/base/text.hpp>
#include <muster/placement/gpu_choice.hpp>

#include <algorithm>
#include <numeric>

namespace muster {
namespace {

using Kind = GpuRule::Kind;
using Positions = std::vector<std::uint32_t>;

/// A task that is near none is as near to all.
Positions near_to(const CpuSet& mask, std::span<const CpuSet> gpus, const Positions& all) {
    Positions near = all;
    std::erase_if(near, [&](std::uint32_t gpu) { return !gpus[gpu].intersects(mask); });
    return near.empty() ? all : near;
}

/// `most` of `all`, of which the tasks take a near one each in turn.
Positions fair_subset(std::span<const CpuSet> gpus, std::span<const CpuSet> masks, Positions all,
                      std::uint32_t most) {
    Positions subset;
    while (subset.size() < most) {
        // The first of the tasks that have the fewest so far.
        const auto served = [&](const CpuSet& mask) {
            return std::count_if(subset.begin(), subset.end(),
                                 [&](std::uint32_t gpu) { return gpus[gpu].intersects(mask); });
        };
        const CpuSet& neediest =
            *std::min_element(masks.begin(), masks.end(),
                              [&](const CpuSet& a, const CpuSet& b) { return served(a) < served(b); });
        subset.push_back(near_to(neediest, gpus, all).front());
        std::erase(all, subset.back());
    }
    std::sort(subset.begin(), subset.end());
    return subset;
}

} // namespace

std::vector<Positions> choose_gpus(const GpuRule& rule, std::span<const CpuSet> gpus,
                                   std::span<const CpuSet> masks, std::uint32_t most) {
    Positions all(gpus.size());
    std::iota(all.begin(), all.end(), 0);
    if (most != 0 && most < all.size() && rule.kind != Kind::per_task)
        all = fair_subset(gpus, masks, all, most);
    std::vector<Positions> near;
    for (const CpuSet& mask : masks)
        near.push_back(near_to(mask, gpus, all));
    if (rule.kind == Kind::closest) return near;

    const std::size_t wanted = rule.kind == Kind::per_task ? rule.count : 1;
    const std::uint32_t room = rule.kind == Kind::per_task ? 1 : rule.count;
    std::vector<Positions> chosen(masks.size());
    std::vector<std::uint32_t> load(gpus.size());
    const auto take = [&](std::size_t task, const Positions& candidates, std::uint32_t limit) {
        for (const std::uint32_t gpu : candidates)
            if (chosen[task].size() < wanted && load[gpu] < limit) {
                ++load[gpu];
                chosen[task].push_back(gpu);
            }
    };
    // Those with the least choice go first, so that an unbound task takes no GPU that a bound one needs.
    std::vector<std::size_t> tasks(masks.size());
    std::iota(tasks.begin(), tasks.end(), 0);
    std::stable_sort(tasks.begin(), tasks.end(),
                     [&](std::size_t a, std::size_t b) { return near[a].size() < near[b].size(); });
    for (const std::size_t task : tasks)
        take(task, near[task], room);
    for (const std::size_t task : tasks) {
        for (std::uint32_t limit = 2 * room;
             rule.kind == Kind::single && !all.empty() && chosen[task].empty(); limit += room)
            take(task, near[task], limit);
        take(task, all, room);
        if (chosen[task].size() < wanted)
            throw Error("{} cannot be met for {} with {}", rule.option, count_of(masks.size(), "rank"),
                        count_of(all.size(), "GPU"));
        std::sort(chosen[task].begin(), chosen[task].end());
    }
    return chosen;
}

} // namespace muster
