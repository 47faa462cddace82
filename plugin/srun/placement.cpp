#include "placement.hpp"

namespace muster::plugin {

std::optional<Placement> take_placement() {
    return std::nullopt;
}

void place_if_asked(const CommandLine& /*command_line*/, const Options& options,
                    const Environment& /*environment*/) {
    for (const PlacementOption& option : placement_options)
        if (options.contains(option.name)) throw Error("--{}: this build cannot place ranks", option.name);
}

void adopt_layout(Placement& placement, Layout actual) {
    placement.layout = std::move(actual);
}

} // namespace muster::plugin
