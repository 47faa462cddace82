#pragma once

#include <muster/step/ids.hpp>

#include <optional>
#include <string>
#include <vector>

namespace muster::coordinator {

/// Notices when only some of a step's nodes are on the Omni-Path fabric. MPI would fail much later, or
/// quietly use a slower network.
class FabricCheck {
public:
    /// Call once for each of `hosts`. The last call may give a warning.
    std::optional<std::string> note(const std::vector<std::string>& hosts, NodeIndex node,
                                    bool has_omni_path);

private:
    std::size_t counted_ = 0;
    std::vector<bool> connected_;
};

} // namespace muster::coordinator
