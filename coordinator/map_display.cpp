#include "map_display.hpp"

#include <muster/base/error.hpp>

namespace muster::coordinator {

MapDisplay::MapDisplay(const Placement& placement)
    : placement_(placement), table_(tabulate(placement.layout)), missing_(table_.nodes.size()) {
    if (shows_masks(placement.binding)) table_.pattern_of_node.resize(missing_);
}

void MapDisplay::note(NodeIndex node, std::vector<RankTable::Cell> cells) {
    if (is_complete() || cells.size() != table_.ranks.at(number(node)).size())
        throw Error("a shim's masks are not those of its ranks");
    --missing_;
    if (!shows_masks(placement_.binding)) return;
    const auto [pattern, is_new] = patterns_.try_emplace(cells, patterns_.size());
    if (is_new) table_.patterns.push_back(std::move(cells));
    table_.pattern_of_node[number(node)] = pattern->second;
}

} // namespace muster::coordinator
