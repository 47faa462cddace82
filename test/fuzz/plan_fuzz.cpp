// The plan, as a shim gets it: the launch message's text, and the encoded plan inside.
#include "target.hpp"

#include <muster/base/installation.hpp>
#include <muster/protocol/launch_message.hpp>

namespace muster::fuzz {

void exercise(std::string_view input) {
    // An encoded plan is never base64, and few mutations of the text would get as far as the plan.
    const bool is_text = !input.empty() && std::isalnum(static_cast<unsigned char>(input.front())) != 0;
    const Plan plan =
        read_plan(is_text ? decode_launch(input)
                          : LaunchMessage{.version = std::string(version()), .plan = std::string(input)});
    const Layout& layout = plan.step.layout;
    const Rank last{layout.ranks.size() - 1};
    require(application_of(layout, last) < layout.applications.size());
    require(number(layout.ranks.node_of(last)) < layout.ranks.node_count());
    first_node_rank(plan.step, layout.ranks.node_of(last));
    require(read_plan(decode_launch(encode_plan(plan, {}, 1))).step.layout.ranks == layout.ranks);
}

std::vector<std::string> examples() {
    const std::vector nodes{NodeIndex{0}, NodeIndex{1}, NodeIndex{0}, NodeIndex{1}, NodeIndex{1}};
    const Layout layout{"n[1-2]",
                        RankMap(nodes),
                        {{RankSet(Rank{0}, 2), {"a", "-v"}, "/"}, {RankSet(Rank{2}, 3), {"b"}, ""}}};
    const std::string text =
        encode_plan({.universe = "muster.1.0",
                     .step = {.slurm_id = "1.0", .layout = layout, .first_node_ranks = {0, 2}},
                     .binding = {.policies = {{}}},
                     .forwarded = {{"PSM2_X", "1"}},
                     .ports = PortRange{2000, 3000}},
                    {}, 2000);
    return {text, decode_launch(text).plan};
}

} // namespace muster::fuzz
