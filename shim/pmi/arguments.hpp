#pragma once

#include "pmi_message.hpp"

#include <muster/step/spawn.hpp>

// The requests that hold more than a few plain fields. These functions throw Error for a malformed one.
namespace muster::shim::pmi {

/// Who takes part in a barrier of PMI-1.2.
struct Group {
    enum class Kind : std::uint8_t { step, node, listed };
    Kind kind = Kind::step;
    RankSet ranks; ///< The listed ones.
    std::string tag;
};

/// From "WORLD:TAG", "NODE:TAG" or a list such as "0,8,16:TAG".
Group parse_group(std::string_view text);

struct SpawnArguments {
    std::vector<SpawnApplication> applications;
    /// What the children find in their key-value space at the start.
    std::map<std::string, std::string> presets;
};

SpawnArguments parse_spawn(const Message& request);

} // namespace muster::shim::pmi
