#pragma once

#include "round_robin.hpp"

#include <muster/request/request.hpp>

namespace muster {

/// What each of an application's nodes can take of it. All lists are in the order of its hosts.
struct Capacity {
    Counts slots;        ///< Its free slots.
    Counts implicit;     ///< Not 0 if those are "all that it has", and so no promise of a rank each.
    Counts ceiling;      ///< Its free slots when the list is a plain filter. Empty if the list is not.
    Counts most;         ///< When oversubscribed.
    Counts earlier;      ///< The ranks that earlier programs have there.
    Counts bindable;     ///< How many it can bind without overload. Empty if that sets no limit.
    Counts objects;      ///< How many objects it has to map to. Empty if that does not matter.
    bool spread = false; ///< Use the nodes evenly, instead of filling each in turn.
    std::string hosts;   ///< Such as "--host", for messages.
};

/// Throws Error if a step cannot have so many.
void check_rank_count(std::uint64_t count);

/// How many of a program's ranks go to each node. Throws Error if they do not fit.
Counts count_ranks(const Program& program, const StepShape& shape, const Capacity& capacity);

} // namespace muster
