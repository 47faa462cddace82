#include "fabric_check.hpp"

#include <muster/base/format.hpp>
#include <muster/step/hostlist.hpp>

namespace muster::coordinator {

std::optional<std::string> FabricCheck::note(const std::vector<std::string>& hosts, NodeIndex node,
                                             bool has_omni_path) {
    connected_.resize(hosts.size());
    connected_[number(node)] = has_omni_path;
    if (++counted_ != hosts.size()) return std::nullopt;

    std::vector<std::string> with;
    std::vector<std::string> without;
    for (std::size_t index = 0; index < hosts.size(); ++index)
        (connected_[index] ? with : without).push_back(hosts[index]);
    if (with.empty() || without.empty()) return std::nullopt;
    return formatted(
        "no Omni-Path port is active on {}, unlike on {}; \"muster inventory\" shows the devices",
        fold_hostlist(without), fold_hostlist(with));
}

} // namespace muster::coordinator
