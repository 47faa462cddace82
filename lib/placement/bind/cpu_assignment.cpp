#include "cpu_assignment.hpp"

#include <muster/base/error.hpp>
#include <muster/base/text.hpp>
#include <muster/request/cpu_list.hpp>
#include <muster/request/policy.hpp>

#include <algorithm>

namespace muster {
namespace {

using Indexes = std::vector<std::size_t>;

struct Seat {
    std::size_t object = 0;
    std::uint32_t round = 0; ///< How many ranks the object had before.
    CpuSet mask;
};

/// Takes the first `width` free CPUs of an object, and returns none if it has too few. A rank that could
/// fit in one package never straddles two, unless it is `squeezed` in.
Indexes take_cpus(const NodeCpus& node, const Indexes& object, std::uint32_t width, bool squeezed,
                  CpuSet& used) {
    const auto in_first_package = [&](std::size_t cpu) {
        return node.packages[cpu] == node.packages[object.front()];
    };
    const bool may_straddle =
        squeezed || width == 1 || std::count_if(object.begin(), object.end(), in_first_package) < width;
    Indexes taken;
    for (const std::size_t cpu : object) {
        if (used.intersects(node.cpus[cpu])) continue;
        if (!may_straddle && !taken.empty() && node.packages[cpu] != node.packages[taken.back()])
            taken.clear();
        taken.push_back(cpu);
        if (taken.size() < width) continue;
        for (const std::size_t own : taken)
            used |= node.cpus[own];
        return taken;
    }
    return {};
}

/// Deals ranks over a node's objects, one call for each.
class Usher {
public:
    Usher(const NodeCpus& node, const BindingPolicy& policy, CpuSet& used)
        : node_(node), policy_(policy), used_(used), seated_(node.objects.size()) {}

    /// Nothing if no object that the rank may go to has the CPUs free.
    std::optional<Seat> seat(bool squeezed) {
        for (std::size_t tried = 0; tried < choices(); ++tried) {
            const std::size_t object = (next_ + tried) % seated_.size();
            const Indexes cpus = take_cpus(node_, node_.objects[object], policy_.width, squeezed, used_);
            if (!cpus.empty()) return settle(object, cpus);
        }
        return std::nullopt;
    }

    /// Starts again on the CPUs that are taken. A rank wider than its object gets the whole object.
    Seat seat_on_top() {
        for (std::size_t freed = 0; freed < choices(); ++freed)
            for (const std::size_t cpu : node_.objects[(next_ + freed) % seated_.size()])
                used_ -= node_.cpus[cpu];
        auto fresh = seat(true);
        return fresh ? std::move(*fresh) : settle(next_, node_.objects[next_]);
    }

private:
    [[nodiscard]] std::size_t choices() const { return policy_.per_object == 0 ? seated_.size() : 1; }

    Seat settle(std::size_t object, const Indexes& cpus) {
        Seat seat{object, seated_[object]++, {}};
        for (const std::size_t cpu : cpus)
            seat.mask |= node_.masks[cpu];
        const bool stays = policy_.per_object != 0 && seated_[object] % policy_.per_object != 0;
        next_ = stays ? object : (object + 1) % seated_.size();
        return seat;
    }

    const NodeCpus& node_;
    const BindingPolicy& policy_;
    CpuSet& used_;
    std::vector<std::uint32_t> seated_;
    std::size_t next_ = 0;
};

Error overload(const NodeCpus& node, const BindingPolicy& policy, std::uint32_t count, std::size_t seats) {
    return Error(
        "binding {} to {} each would overload it: {} room for {} in the {} granted{}; start fewer, or add "
        "--bind-to={}:overload-allowed",
        count_of(count, "rank"), count_of(policy.width, cpu_noun(policy)),
        policy.map == Level::node ? "there is" : formatted("by {} there is", level_name(policy.map)), seats,
        count_of(node.cpus.size(), cpu_noun(policy)), policy.cpu_set.empty() ? "" : " and in --cpu-set",
        level_name(policy.bind));
}

Seating in_rank_order(std::vector<Seat> seats, BindingPolicy::Order order) {
    const auto key = [order](const Seat& seat) {
        return order == BindingPolicy::Order::fill
                   ? std::pair<std::size_t, std::size_t>(seat.object, seat.round)
                   : std::pair<std::size_t, std::size_t>(seat.round, seat.object);
    };
    if (order != BindingPolicy::Order::mapping)
        std::sort(seats.begin(), seats.end(),
                  [&](const Seat& left, const Seat& right) { return key(left) < key(right); });
    Seating seating;
    for (Seat& seat : seats) {
        seating.rounds.resize(std::max<std::size_t>(seating.rounds.size(), seat.round + 1));
        ++seating.rounds[seat.round];
        seating.masks.push_back(std::move(seat.mask));
    }
    return seating;
}

Indexes listed_cpus(const NodeCpus& node, const BindingPolicy& policy, const std::string& list) {
    Indexes chosen;
    for (const CpuGroup& group : parse_cpu_list(list)) {
        Indexes all;
        for (std::size_t cpu = 0; cpu < node.cpus.size(); ++cpu)
            if (!group.package || node.packages[cpu] == *group.package) all.push_back(cpu);
        if (all.empty())
            throw Error("the rank file's slot={} names package {}, but the step has packages 0-{} there",
                        list, group.package.value_or(0), node.packages.back());
        if (group.cpus.empty()) chosen.insert(chosen.end(), all.begin(), all.end());
        for (const IndexRange range : group.cpus) {
            if (range.last >= all.size())
                throw Error("the rank file's slot={} names {} {}, but the step has only 0-{} {}", list,
                            cpu_noun(policy), range.last, all.size() - 1,
                            group.package ? "in that package" : "there");
            chosen.insert(chosen.end(), all.begin() + range.first, all.begin() + range.last + 1);
        }
    }
    return chosen;
}

} // namespace

Seating seat_ranks(const NodeCpus& node, const BindingPolicy& policy, std::uint32_t count, CpuSet& used) {
    const bool shares_a_set = policy.bind == Level::node && !policy.cpu_set.empty();
    bool bound = policy.bind != Level::node;
    CpuSet taken = used;
    Usher usher(node, policy, taken);
    std::vector<Seat> seats;
    while (seats.size() < count) {
        auto seat = usher.seat(false);
        if (!seat && !policy.required) seat = usher.seat(true);
        if (!seat && bound && !policy.overload) {
            if (policy.required) throw overload(node, policy, count, seats.size());
            bound = false;
        }
        seats.push_back(seat ? std::move(*seat) : usher.seat_on_top());
    }
    if (bound || shares_a_set)
        used = std::move(taken);
    else
        for (Seat& seat : seats)
            seat.mask = {};
    return in_rank_order(std::move(seats), policy.order);
}

Seating seat_listed_ranks(const NodeCpus& node, const BindingPolicy& policy,
                          std::span<const std::uint32_t> lists, CpuSet& used) {
    Seating seating;
    for (const std::uint32_t index : lists) {
        const std::string& list = policy.cpu_lists.at(index);
        CpuSet& mask = seating.masks.emplace_back();
        if (list.empty()) continue;
        const Indexes cpus = listed_cpus(node, policy, list);
        // Ranks that are given several CPUs may share them, as long as there is one for each.
        if (take_cpus(node, cpus, 1, true, used).empty() && !policy.overload)
            throw Error(
                "the rank file's slot={} would overload it, because earlier ranks have taken those CPUs; choose "
                "others, or add --bind-to=:overload-allowed",
                list);
        for (const std::size_t cpu : cpus)
            mask |= node.masks[cpu];
    }
    return seating;
}

std::uint32_t count_seats(const NodeCpus& node, const BindingPolicy& policy, CpuSet used) {
    Usher usher(node, policy, used);
    std::uint32_t count = 0;
    while (usher.seat(false))
        ++count;
    return count;
}

} // namespace muster
