#include "keywords.hpp"
#include "policy_defaults.hpp"

#include <muster/request/cpu_list.hpp>
#include <muster/request/policy.hpp>
#include <muster/request/words.hpp>

#include <algorithm>

namespace muster {
namespace {

using Mapping = Policy::Mapping;
using Ranking = Policy::Ranking;
using Words = std::vector<std::string>;

constexpr std::array<std::string_view, 4> ranking_names = {"slot", "node", "fill", "span"};

std::string_view value_of(std::string_view keyword, std::optional<std::string_view> value) {
    if (!value || value->empty()) throw Error("{0} needs a value, as in {0}=...", keyword);
    return *value;
}

void set_cpu_set(PolicyDraft& draft, std::string_view list) {
    parse_index_ranges(list);
    if (!draft.binding.cpu_set.empty())
        throw Error("--cpu-set and --map-by=pe-list both give the CPUs; keep one");
    draft.binding.cpu_set = list;
}

void apply_map_qualifier(PolicyDraft& draft, const std::string& word) {
    const auto [key, value] = split_setting(word);
    const std::string_view keyword =
        match_keyword(key,
                      {"pe", "span", "hwtcpus", "corecpus", "oversubscribe", "nooversubscribe", "nolocal",
                       "ordered", "pe-list", "file", "device"},
                      "qualifier");
    if (keyword == "pe") {
        draft.binding.width = parse_count(value_of("PE", value), "PE count");
        draft.has_width = true;
    } else if (keyword == "pe-list") {
        set_cpu_set(draft, value_of(keyword, value));
    } else if (keyword == "file") {
        if (draft.mapping != Mapping::seq && draft.mapping != Mapping::rankfile)
            throw Error("file= goes only with seq and rankfile");
        draft.file = value_of(keyword, value);
    } else if (keyword == "device") {
        if (draft.mapping != Mapping::device)
            throw Error("device= is a policy of its own, or goes with dist");
        draft.binding.device = value_of(keyword, value);
    } else if (value) {
        throw Error("{} takes no value", keyword);
    }
    draft.span |= keyword == "span";
    draft.binding.hwthreads |= keyword == "hwtcpus";
    draft.core_cpus |= keyword == "corecpus";
    draft.oversubscribe |= keyword == "oversubscribe";
    draft.no_oversubscribe |= keyword == "nooversubscribe";
    draft.no_local |= keyword == "nolocal";
    draft.ordered |= keyword == "ordered";
}

/// Returns how many words the policy took. The rest are qualifiers.
std::size_t apply_mapping(PolicyDraft& draft, const Words& words) {
    if (words.front().empty()) return 1;
    const auto [key, value] = split_setting(words.front());
    const std::string_view keyword = match_keyword(
        key, objects_and({"slot", "node", "ppr", "seq", "rankfile", "device", "dist", "pe-list"}), "policy");
    if (keyword == "pe-list") return 0;
    draft.mapping_chosen = true;
    if (keyword == "device" || keyword == "dist") {
        draft.mapping = Mapping::device;
        draft.binding.device = "network";
        if (keyword == "device" || value) draft.binding.device = value_of(keyword, value);
        return 1;
    }
    if (value) throw Error("{} takes no value", keyword);
    if (keyword == "ppr") {
        if (words.size() < 3) throw Error("ppr needs a count and an object, as in ppr:2:package");
        draft.mapping = Mapping::ppr;
        draft.binding.per_object = parse_count(words[1], "ppr count");
        draft.binding.map =
            level_named(match_keyword(words[2], objects_and({"node"}), "object")).value_or(Level::node);
        return 3;
    }
    draft.binding.map = level_named(keyword).value_or(Level::node);
    draft.mapping = keyword == "slot"       ? Mapping::slot
                    : keyword == "node"     ? Mapping::node
                    : keyword == "seq"      ? Mapping::seq
                    : keyword == "rankfile" ? Mapping::rankfile
                                            : Mapping::object;
    return 1;
}

void apply_map_by(PolicyDraft& draft, const Words& words) {
    for (std::size_t i = apply_mapping(draft, words); i < words.size(); ++i)
        apply_map_qualifier(draft, words[i]);
    if (draft.oversubscribe && draft.no_oversubscribe)
        throw Error("OVERSUBSCRIBE and NOOVERSUBSCRIBE contradict each other");
    if (draft.core_cpus && draft.binding.hwthreads) throw Error("HWTCPUS and CORECPUS contradict each other");
    if (lower_case(draft.binding.device) == "network" || lower_case(draft.binding.device) == "auto")
        draft.binding.device = "network";
    draft.binding.hwthreads |= draft.binding.map == Level::hwthread;
}

void apply_bind_to(PolicyDraft& draft, const Words& words) {
    if (!words.front().empty()) {
        const auto keyword = match_keyword(words.front(), objects_and({"none", "cpu-list"}), "object");
        if (keyword == "cpu-list" && draft.binding.cpu_set.empty()) throw Error("cpu-list needs --cpu-set");
        draft.bind_chosen = keyword != "cpu-list";
        draft.binding.bind = level_named(keyword).value_or(Level::node);
    }
    for (std::size_t i = 1; i < words.size(); ++i) {
        const auto keyword = match_keyword(
            words[i], {"overload-allowed", "no-overload", "if-supported", "ordered"}, "qualifier");
        draft.binding.overload |= keyword == "overload-allowed";
        draft.if_supported |= keyword == "if-supported";
        draft.ordered |= keyword == "ordered";
    }
    draft.binding.hwthreads |= draft.binding.bind == Level::hwthread;
}

/// Open MPI 4.1 ranks by an object, with :fill or :span.
Ranking ranking_by_object(const PolicyDraft& draft, Level level, const Words& words) {
    const auto qualifier = words.size() > 1 ? match_keyword(words[1], {"fill", "span"}, "qualifier") : "";
    if (level >= Level::core && qualifier != "span")
        return draft.binding.map == Level::node ? Ranking::slot : Ranking::fill;
    if (level != draft.binding.map || (qualifier.empty() && draft.mapping == Mapping::ppr))
        throw Error("this has no clear meaning beside --map-by={}; write slot, node, fill or span",
                    describe(draft).map_by);
    return qualifier.empty() ? Ranking::slot : qualifier == "fill" ? Ranking::fill : Ranking::span;
}

void apply_rank_by(PolicyDraft& draft, const Words& words) {
    const auto keyword =
        match_keyword(words.front(), objects_and({"slot", "node", "fill", "span"}), "policy");
    const auto* name = std::find(ranking_names.begin(), ranking_names.end(), keyword);
    if (words.size() > (name == ranking_names.end() ? 2 : 1))
        throw Error("{} is one qualifier too many", quote(words.back()));
    if (draft.mapping == Mapping::seq || draft.mapping == Mapping::rankfile)
        throw Error("{} already fixes the ranks; keep one of the two",
                    draft.mapping == Mapping::seq ? "--map-by=seq" : "--rankfile");
    draft.ranking_chosen = true;
    draft.ranking = name == ranking_names.end()
                        ? ranking_by_object(draft, level_named(keyword).value_or(Level::node), words)
                        : static_cast<Ranking>(name - ranking_names.begin());
    if (draft.ranking >= Ranking::fill && draft.binding.map == Level::node &&
        draft.mapping != Mapping::device)
        throw Error("it needs objects to rank, and --map-by={} has none; map by an object such as package",
                    describe(draft).map_by);
}

void check_width(const PolicyDraft& draft) {
    const BindingPolicy& binding = draft.binding;
    if (draft.mapping == Mapping::rankfile && (draft.has_width || binding.bind < Level::core))
        throw Error("--rankfile fixes each rank's CPUs, which contradicts {}",
                    draft.has_width ? "--map-by=" + draft.texts.map_by : "--bind-to=" + draft.texts.bind_to);
    if (draft.has_width && binding.bind < Level::core)
        throw Error(
            "--map-by={} binds each rank to its own CPUs, which contradicts --bind-to={}; bind to core or hwthread",
            draft.texts.map_by, draft.texts.bind_to);
    if (binding.width > 1 && binding.map == cpu_level(binding))
        throw Error("--map-by: {}: one {} cannot hold PE={}; write slot:PE={}", quote(draft.texts.map_by),
                    level_name(binding.map), binding.width, binding.width);
}

} // namespace

Policy parse_policy(const PolicyTexts& texts) {
    PolicyDraft draft;
    draft.texts = texts;
    const auto apply = [&](std::string_view option, const std::string& text, auto action) {
        if (text.empty()) return;
        citing([&] { return formatted("--{}: {}: ", option, quote(text)); },
               [&] { action(draft, policy_words(text)); });
    };
    apply("cpu-set", texts.cpu_set, [&](PolicyDraft&, const Words&) { set_cpu_set(draft, texts.cpu_set); });
    apply("map-by", texts.map_by, apply_map_by);
    apply("bind-to", texts.bind_to, apply_bind_to);
    default_mapping(draft);
    apply("rank-by", texts.rank_by, apply_rank_by);
    draft.binds = !texts.map_by.empty() || !texts.bind_to.empty() || !texts.cpu_set.empty() ||
                  draft.ranking >= Ranking::fill;
    default_ranking(draft);
    default_binding(draft);
    check_width(draft);
    return static_cast<Policy&&>(draft);
}

PolicyTexts describe(const Policy& policy) {
    const BindingPolicy& binding = policy.binding;
    const std::array<std::string, 7> mappings = {
        "slot",
        "node",
        std::string(level_name(binding.map)),
        formatted("ppr:{}:{}", binding.per_object, level_name(binding.map)),
        "seq",
        "rankfile",
        "device=" + binding.device};
    PolicyTexts texts{
        mappings.at(number(policy.mapping)), std::string(ranking_names.at(number(policy.ranking))),
        std::string(binding.bind == Level::node ? "none" : level_name(binding.bind)), binding.cpu_set};
    if (binding.width > 1) texts.map_by += formatted(":PE={}", binding.width);
    if (policy.span) texts.map_by += ":SPAN";
    if (binding.hwthreads && binding.map != Level::hwthread) texts.map_by += ":HWTCPUS";
    if (policy.oversubscribe) texts.map_by += ":OVERSUBSCRIBE";
    if (binding.overload) texts.bind_to += ":overload-allowed";
    return texts;
}

} // namespace muster
