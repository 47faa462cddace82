#include "planning.hpp"

#include <muster/base/text.hpp>
#include <muster/step/hostlist.hpp>

using namespace muster;

Planner::Planner() : usual_{Topology::synthetic(usual_processors), CpuSet::parse("0-15")} {
    set_nodes("a,b,c,d");
}

void Planner::set_nodes(const std::string& list) {
    allocation.nodes.clear();
    for (const std::string& name : expand_hostlist(list))
        allocation.nodes.push_back({name, 16, 8});
}

void Planner::set_hardware(const std::string& node, const Topology& topology, const std::string& granted) {
    unusual_.insert_or_assign(node,
                              Hardware{topology, granted.empty() ? topology.cpus() : CpuSet::parse(granted)});
}

std::string Planner::file(std::string_view contents) {
    return formatted("/proc/self/fd/{}", files_.emplace_back(memory_file(contents)).get());
}

HardwareSource Planner::source() {
    return [this](const std::vector<std::string>& names) {
        ++probes;
        std::vector<const Hardware*> kinds;
        kinds.reserve(names.size());
        for (const std::string& name : names)
            kinds.push_back(unusual_.contains(name) ? &unusual_.at(name) : &usual_);
        return kinds;
    };
}

SrunSettings Planner::settings(const std::string& options, std::string_view contents) {
    const std::map<char, std::string> long_names{{'n', "ntasks"},    {'N', "nodes"},   {'c', "cpus-per-task"},
                                                 {'w', "nodelist"},  {'x', "exclude"}, {'m', "distribution"},
                                                 {'O', "overcommit"}};
    SrunSettings all;
    std::string* value = nullptr;
    for (std::string_view word : split(options, ' ')) {
        if (word.starts_with('-')) {
            const bool is_long = word.starts_with("--");
            const std::size_t end = is_long ? std::min(word.find('='), word.size()) : 2;
            value =
                &(all[is_long ? std::string(word.substr(2, end - 2)) : long_names.at(word[1])] = {"", true})
                     .value;
            word.remove_prefix(std::min(end + (is_long ? 1 : 0), word.size()));
        } else if (value == nullptr || !value->empty()) {
            value = &all["command"].value;
        }
        *value = word.ends_with("{}") ? std::string(word.substr(0, word.size() - 2)) + file(contents)
                                      : std::string(word);
    }
    return all;
}

Request Planner::request(const SrunSettings& all) {
    PlacementTexts texts;
    for (const auto& [name, setting] : all)
        if (std::string* text = text_of_option(texts, name)) *text = setting.value;
    return make_request(texts, step_shape(all, {}),
                        all.contains("command") ? std::vector{all.at("command").value}
                                                : std::vector<std::string>{},
                        {{"HOME", "/home/alice"}}, read_file);
}

Request Planner::request(const std::string& options, std::string_view contents) {
    return request(settings(options, contents));
}

Placement Planner::place(const std::string& options, std::string_view contents) {
    return muster::place(request(options, contents), allocation, source());
}

std::string Planner::text_of(const Placement& placement) {
    const RankTable table = tabulate(placement, source());
    std::vector<std::string> ranks(placement.layout.ranks.size());
    for (std::size_t node = 0; node < table.nodes.size(); ++node)
        for (std::size_t local = 0; local < table.ranks[node].size(); ++local) {
            const std::string cpus =
                table.patterns.empty() ? "" : table.patterns[table.pattern_of_node[node]][local].cpus;
            ranks.at(number(table.ranks[node][local])) = table.nodes[node] + (cpus.empty() ? "" : ":" + cpus);
        }
    return join(ranks, " ");
}

std::string Planner::plan(const std::string& options, std::string_view contents) {
    return text_of(place(options, contents));
}

void check_plans(Planner& planner, std::initializer_list<PlanCase> cases) {
    for (const PlanCase& one : cases) {
        std::string plan;
        const std::string error = error_of([&] { plan = planner.plan(one.options, one.contents); });
        STRCMP_EQUAL_TEXT(one.expected, (plan.empty() ? error : plan).c_str(),
                          formatted("{} {}", one.options, one.contents).c_str());
    }
}

void check_refusals(Planner& planner, std::initializer_list<PlanCase> cases) {
    for (const PlanCase& one : cases)
        STRCMP_CONTAINS_TEXT(one.expected,
                             error_of([&] { planner.place(one.options, one.contents); }).c_str(),
                             formatted("{} {}", one.options, one.contents).c_str());
}
