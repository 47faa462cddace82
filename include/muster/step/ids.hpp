#pragma once

#include <muster/base/fields.hpp>

#include <compare>
#include <cstdint>
#include <type_traits>

namespace muster {

/// A task's place in its step: the MPI rank, and SLURM_PROCID.
enum class Rank : std::uint32_t {};

/// A node's place in a list of nodes, from 0.
enum class NodeIndex : std::uint32_t {};

/// A step's place in its universe, in order of joining, from 0.
enum class StepNumber : std::uint32_t {};

/// A rank, anywhere in a universe.
struct ProcessId {
    StepNumber step{};
    Rank rank{};
    auto operator<=>(const ProcessId&) const = default;
    MUSTER_FIELDS(step, rank)
};

/// A shim, anywhere in a universe.
struct NodeId {
    StepNumber step{};
    NodeIndex index{};
    auto operator<=>(const NodeId&) const = default;
    MUSTER_FIELDS(step, index)
};

template <class Id>
requires std::is_enum_v<Id>
constexpr auto number(Id id) {
    return static_cast<std::underlying_type_t<Id>>(id);
}

constexpr std::uint32_t max_nodes = 1U << 20;
constexpr std::uint32_t max_ranks = 1U << 24;

} // namespace muster
