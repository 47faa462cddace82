#pragma once

#include <muster/step/placement.hpp>

namespace muster {

/// The options that say how ranks are mapped, ranked and bound, as written. Empty if not given.
struct PolicyTexts {
    std::string map_by;
    std::string rank_by;
    std::string bind_to;
    std::string cpu_set;
};

/// What those options mean together, with Open MPI 5's defaults filled in.
struct Policy {
    enum class Mapping : std::uint8_t { slot, node, object, ppr, seq, rankfile, device };
    enum class Ranking : std::uint8_t { slot, node, fill, span };

    Mapping mapping = Mapping::slot;
    Ranking ranking = Ranking::slot;
    bool span = false; ///< Balance over the objects of all nodes, instead of filling a node before the next.
    bool oversubscribe = false;
    bool no_local = false;
    std::string file; ///< Of seq:file= or rankfile:file=.

    bool binds = false;        ///< Otherwise Slurm's binding stays.
    bool bind_by_size = false; ///< Nothing chose the object: it is a core for up to two ranks, else NUMA.
    bool bind_chosen = false;  ///< --bind-to named the object.
    bool has_width = false;    ///< PE= was given.
    BindingPolicy binding;
    PolicyTexts texts;
};

/// Takes Open MPI 5's spellings, and those of 4.1 that are unambiguous. Throws Error, naming the word that
/// is unknown or the two options that contradict each other.
Policy parse_policy(const PolicyTexts& texts);

/// Such as "l3cache".
std::string_view level_name(Level level);

/// What counts as one CPU under a policy, and its name in a message.
inline Level cpu_level(const BindingPolicy& binding) {
    return binding.hwthreads ? Level::hwthread : Level::core;
}
inline std::string_view cpu_noun(const BindingPolicy& binding) {
    return binding.hwthreads ? "hardware thread" : "core";
}

/// The policy in Open MPI 5's words, such as "package:PE=2", "fill" and "core".
PolicyTexts describe(const Policy& policy);

} // namespace muster
