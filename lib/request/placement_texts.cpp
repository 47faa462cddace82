#include "reconcile.hpp"

namespace muster {
namespace {

/// Whether the policy is sound in itself, and beside the lists, the rank file and -c.
bool agree(const PlacementTexts& texts, const StepShape& shape) {
    try {
        const Policy policy = parse_policy(with_rank_file(texts));
        const bool lacks_list = policy.mapping == Policy::Mapping::seq &&
                                (policy.file + texts.host + texts.hostfile + texts.app).empty();
        return !lacks_list && !is_wider_than_task(policy, shape);
    } catch (const Error&) {
        return false;
    }
}

} // namespace

std::string* text_of_option(PlacementTexts& texts, std::string_view name) {
    const std::pair<std::string_view, std::string*> members[] = {{"host", &texts.host},
                                                                 {"hostfile", &texts.hostfile},
                                                                 {"rankfile", &texts.rankfile},
                                                                 {"app", &texts.app},
                                                                 {"map-by", &texts.policy.map_by},
                                                                 {"rank-by", &texts.policy.rank_by},
                                                                 {"bind-to", &texts.policy.bind_to},
                                                                 {"cpu-set", &texts.policy.cpu_set}};
    for (const auto& member : members)
        if (member.first == name) return member.second;
    return nullptr;
}

PolicyTexts with_rank_file(const PlacementTexts& texts) {
    PolicyTexts policy = texts.policy;
    if (!texts.rankfile.empty() && (policy.map_by.empty() || policy.map_by.starts_with(':')))
        policy.map_by.insert(0, "rankfile");
    return policy;
}

bool is_empty(const PlacementTexts& texts) {
    const PolicyTexts& policy = texts.policy;
    return (texts.host + texts.hostfile + texts.rankfile + texts.app + policy.map_by + policy.rank_by +
            policy.bind_to + policy.cpu_set)
        .empty();
}

PlacementTexts with_defaults(PlacementTexts own, PlacementTexts inherited, const StepShape& shape,
                             bool has_command) {
    const bool valid = agree(inherited, {});
    if (!leaves_room_for_placement(shape.distribution) || !(shape.own_layout + shape.sequence_source).empty())
        inherited = {.app = inherited.app};
    const bool chooses_nodes =
        !(own.host + own.hostfile + own.rankfile + shape.nodelist).empty() || shape.min_nodes != 0;
    const bool chooses_order = !(own.rankfile + shape.distribution).empty() || shape.ranks_per_node;
    if (!chooses_nodes) {
        own.host = inherited.host;
        own.hostfile = inherited.hostfile;
        if (!chooses_order && (own.policy.map_by + own.policy.rank_by + shape.cpu_bind).empty()) {
            own.rankfile = inherited.rankfile;
            if (valid && !agree(own, shape)) own.rankfile = "";
        }
    }
    if (own.app.empty() && !has_command) own.app = inherited.app;
    if (chooses_order) inherited.policy.map_by = inherited.policy.rank_by = "";
    if (!shape.cpu_bind.empty() || shape.unbound) inherited.policy = {};
    for (const auto member :
         {&PolicyTexts::cpu_set, &PolicyTexts::map_by, &PolicyTexts::bind_to, &PolicyTexts::rank_by}) {
        if (!(own.policy.*member).empty()) continue;
        own.policy.*member = inherited.policy.*member;
        // A default that is wrong in itself stays, to be reported.
        if (valid && !agree(own, shape)) own.policy.*member = "";
    }
    return own;
}

} // namespace muster
