#include <muster/base/format.hpp>
#include <muster/base/text.hpp>
#include <muster/step/hostlist.hpp>
#include <muster/step/rank_table.hpp>

#include <algorithm>
#include <utility>

namespace muster {
namespace {

/// Up to this size a table lists every node.
constexpr std::uint32_t most_ranks_unfolded = 64;

enum Column { node_column, rank_column, app_column, cpus_column, picture_column };
using Row = std::array<std::string, 5>;

struct Line {
    Row row;
    std::string heading; ///< Printed above the row.
};

/// Cut at a comma if it is long.
std::string shortened(const std::string& list, std::size_t longest) {
    const auto cut = list.size() > longest ? list.find(',', longest - 8) : std::string::npos;
    if (cut == std::string::npos) return list;
    const bool in_brackets = list.find(']', cut) < list.find('[', cut);
    return list.substr(0, cut) + (in_brackets ? ",...]" : ",...");
}

/// A row for each run of a node's ranks that share a program and a mask.
void add_rows(std::vector<Line>& lines, const Layout& layout, const RankTable& table, std::size_t node,
              std::string heading) {
    const std::vector<Rank>& ranks = table.ranks[node];
    const auto row_of = [&](std::size_t local) {
        const auto cell =
            table.patterns.empty() ? RankTable::Cell{} : table.patterns[table.pattern_of_node[node]][local];
        const auto app =
            layout.applications.size() > 1 ? std::to_string(application_of(layout, ranks[local])) : "";
        return Row{"", "", app, cell.cpus, cell.picture};
    };
    for (std::size_t first = 0, end = 1; first < ranks.size(); first = end++) {
        Row row = row_of(first);
        while (end < ranks.size() && row_of(end) == row)
            ++end;
        row[node_column] = first == 0 ? table.nodes[node] : "";
        row[rank_column] = shortened(RankSet(std::span(ranks).subspan(first, end - first)).text(), 40);
        lines.push_back({std::move(row), std::exchange(heading, "")});
    }
}

/// Nodes in the order of their first ranks, grouped if their rows would differ only in the ranks.
std::vector<std::vector<std::size_t>> like_nodes(const Layout& layout, const RankTable& table) {
    std::map<Rank, std::size_t> by_first_rank;
    for (std::size_t node = 0; node < table.ranks.size(); ++node)
        if (!table.ranks[node].empty()) by_first_rank.emplace(table.ranks[node].front(), node);
    std::map<std::vector<std::size_t>, std::size_t> known;
    std::vector<std::vector<std::size_t>> groups;
    for (const auto& [first_rank, node] : by_first_rank) {
        std::vector<std::size_t> likeness{table.ranks[node].size(),
                                          table.patterns.empty() ? 0 : table.pattern_of_node[node],
                                          layout.ranks.size() > most_ranks_unfolded ? 0 : node};
        if (layout.applications.size() > 1)
            for (const Rank rank : table.ranks[node])
                likeness.push_back(application_of(layout, rank));
        const auto [group, is_new] = known.try_emplace(std::move(likeness), groups.size());
        if (is_new) groups.emplace_back();
        groups[group->second].push_back(node);
    }
    return groups;
}

std::string group_heading(const RankTable& table, const std::vector<std::size_t>& group) {
    if (group.size() == 1) return "";
    std::vector<std::string> names;
    std::vector<Rank> ranks;
    for (const std::size_t node : group) {
        names.push_back(table.nodes[node]);
        ranks.insert(ranks.end(), table.ranks[node].begin(), table.ranks[node].end());
    }
    return formatted("{}: {} nodes like {}, with ranks {}\n", shortened(fold_hostlist(names), 60),
                     names.size(), names.front(), shortened(RankSet(ranks).text(), 40));
}

std::string aligned(const std::vector<Line>& lines) {
    std::array<std::size_t, std::tuple_size_v<Row>> widths{};
    for (const Line& line : lines)
        for (std::size_t column = 0; column < widths.size(); ++column)
            widths[column] = std::max(widths[column], line.row[column].size());
    std::string text;
    for (const Line& line : lines) {
        text += line.heading;
        for (std::size_t column = 0; column < widths.size(); ++column)
            if (widths[column] != 0) text += formatted("{:{}}  ", line.row[column], widths[column]);
        text.erase(text.find_last_not_of(' ') + 1).append("\n");
    }
    return text;
}

std::string summary(const Placement& placement, std::size_t nodes) {
    const BindingPlan& binding = placement.binding;
    const auto& applications = placement.layout.applications;
    std::string text = count_of(placement.layout.ranks.size(), "rank") + " on " + count_of(nodes, "node");
    if (binding.policies.empty())
        text += "; binding is left to Slurm";
    else if (applications.size() == 1)
        text += formatted("; map by {}, rank by {}, bind to {}", binding.map_by, binding.rank_by,
                          binding.bind_to);
    for (std::size_t app = 0; app < applications.size() && applications.size() > 1; ++app)
        text += formatted("\napp {}: {}, {}", app, applications[app].argv.at(0),
                          count_of(applications[app].ranks.size(), "rank"));
    return text + "\n";
}

} // namespace

RankTable tabulate(const Layout& layout) {
    return {.nodes = expand_hostlist(layout.nodes), .ranks = layout.ranks.ranks_by_node()};
}

std::string map_text(const Placement& placement, const RankTable& table) {
    const Layout& layout = placement.layout;
    const bool has_masks = !table.patterns.empty();
    std::vector<Line> lines{{{"NODE", "RANKS", layout.applications.size() > 1 ? "APP" : "",
                              has_masks ? "CPUS" : "", has_masks ? "MASK" : ""},
                             ""}};
    for (const auto& group : like_nodes(layout, table))
        add_rows(lines, layout, table, group.front(), group_heading(table, group));
    return summary(placement, table.nodes.size()) + aligned(lines);
}

} // namespace muster
