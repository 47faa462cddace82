#include "planning.hpp"

#include <muster/base/text.hpp>
#include <muster/request/srun_line.hpp>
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

Request Planner::request(const std::string& options, std::string_view contents) {
    std::vector<std::string> words;
    for (const std::string_view word : split(options, ' '))
        words.push_back(word.ends_with("{}") ? std::string(word.substr(0, word.size() - 2)) + file(contents)
                                             : std::string(word));
    const SrunLine line = parse_srun_line(words);
    PlacementTexts texts;
    for (const SrunOption& option : line.options)
        if (std::string* text = text_of_option(texts, option.name)) *text = option.value;
    return make_request(texts, step_shape(line, {}), line.command, {{"HOME", "/home/alice"}}, read_file);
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
