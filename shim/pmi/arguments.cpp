#include "arguments.hpp"

#include <muster/base/error.hpp>
#include <muster/base/text.hpp>

namespace muster::shim::pmi {
namespace {

/// They travel in the children's plan, which Slurm passes on as an option.
constexpr std::size_t max_presets = 16384;

/// What each protocol calls the fields of a spawn, without the numbers at their ends.
struct SpawnNames {
    std::string_view start, program, count, argument, info_key, info_value, preset_key, preset_value;
};
constexpr SpawnNames pmi1_names{"mcmd",      "execname",  "nprocs",      "arg",
                                "info_key_", "info_val_", "preput_key_", "preput_val_"};
constexpr SpawnNames pmi2_names{"subcmd",  "subcmd",  "maxprocs", "argv",
                                "infokey", "infoval", "ppkey",    "ppval"};

/// The MPI standard has implementations ignore the keys that they do not know.
void apply_info(SpawnApplication& application, std::string_view key, const std::string& value) {
    if (key == "wdir") application.directory = value;
    if (key == "host" || key == "hosts") application.host = value;
    if (key == "hostfile") application.hostfile = value;
    if (key == "map_by") application.map_by = value;
    if (key == "bind_to") application.bind_to = value;
    if (std::string& program = application.argv.front(); key == "path" && !program.starts_with('/'))
        program = value + '/' + program;
}

} // namespace

Group parse_group(std::string_view text) {
    const std::size_t colon = text.rfind(':');
    const std::string tag(colon == std::string_view::npos ? "0" : text.substr(colon + 1));
    const std::string_view members = text.substr(0, colon);
    if (!parse_number<int>(tag)) throw Error("{} is not the tag of a barrier", quote(tag));
    if (members == "WORLD") return {Group::Kind::step, {}, tag};
    if (members == "NODE") return {Group::Kind::node, {}, tag};
    std::vector<Rank> ranks;
    for (const std::string_view member : split(members, ',')) {
        const auto rank = parse_number<std::uint32_t>(member);
        if (!rank || *rank >= max_ranks) throw Error("a barrier has {} in place of a rank", quote(member));
        ranks.push_back(Rank{*rank});
    }
    return {Group::Kind::listed, RankSet(ranks), tag};
}

SpawnArguments parse_spawn(const Message& request) {
    const SpawnNames& names = request.protocol == Protocol::pmi1 ? pmi1_names : pmi2_names;
    SpawnArguments spawn;
    const auto application = [&]() -> SpawnApplication& {
        if (spawn.applications.empty()) throw Error("spawn describes a program before it names one");
        return spawn.applications.back();
    };
    std::string key; // Each value comes right after its key.
    for (const Field& field : request.fields) {
        const std::string name = field.name.substr(0, field.name.find_last_not_of("0123456789") + 1);
        if (name == names.start) spawn.applications.push_back({.argv = {""}});
        if (name == names.program) application().argv.front() = field.value;
        if (name == names.count) application().count = number_in(field);
        if (name == names.argument) application().argv.push_back(field.value);
        if (name == names.info_key || name == names.preset_key) key = field.value;
        if (name == names.info_value) apply_info(application(), key, field.value);
        if (name == names.preset_value) spawn.presets[key] = field.value;
    }
    std::size_t size = 0;
    for (const auto& [name, value] : spawn.presets)
        size += name.size() + value.size();
    if (size > max_presets)
        throw Error("spawn has {} bytes of values for its children, and the limit is {}", size, max_presets);
    return spawn;
}

} // namespace muster::shim::pmi
