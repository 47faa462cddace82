#pragma once

#include <muster/step/rank_table.hpp>

#include <map>

namespace muster::coordinator {

/// Gathers the masks that the shims have given their tasks, for --display-map.
class MapDisplay {
public:
    /// `placement` must outlive this.
    explicit MapDisplay(const Placement& placement);

    /// Throws Error unless there is a cell for each of the node's ranks.
    void note(NodeIndex node, std::vector<RankTable::Cell> cells);
    [[nodiscard]] bool is_complete() const { return missing_ == 0; }
    [[nodiscard]] std::string text() const { return map_text(placement_, table_); }

private:
    const Placement& placement_;
    RankTable table_;
    std::map<std::vector<RankTable::Cell>, std::size_t> patterns_;
    std::size_t missing_;
};

} // namespace muster::coordinator
