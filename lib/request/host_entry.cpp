#include "host_entry.hpp"

#include <muster/base/text.hpp>
#include <muster/request/words.hpp>
#include <muster/step/hostlist.hpp>

#include <arpa/inet.h>

#include <algorithm>

namespace muster {
namespace {

bool is_ipv6_address(std::string_view text) {
    in6_addr address{};
    return inet_pton(AF_INET6, std::string(text).c_str(), &address) == 1;
}

void parse_relative(HostEntry& entry, std::string_view text) {
    const std::string word = lower_case(text);
    const auto index = word.starts_with("+n") ? parse_number<std::uint32_t>(word.substr(2)) : std::nullopt;
    if (index) {
        entry.kind = HostEntry::Kind::index;
        entry.number = *index;
    } else if (word == "+e") {
        entry.kind = HostEntry::Kind::empty;
    } else {
        throw Error("a relative entry is +nINDEX, +nINDEX:SLOTS, +e or +e:NODES");
    }
}

void parse_name(HostEntry& entry, std::string_view text) {
    const auto is_allowed = [](unsigned char character) {
        return std::isalnum(character) != 0 ||
               std::string_view("-_.[],").find(static_cast<char>(character)) != std::string::npos;
    };
    if (text.empty() || !std::all_of(text.begin(), text.end(), is_allowed))
        throw Error("a host name has letters, digits, '-', '_' and '.', and ranges as in n[1-4]");
    entry.name = text;
}

void parse_parts(HostEntry& entry, std::string_view text) {
    entry.excludes = text.starts_with('^');
    text.remove_prefix(entry.excludes ? 1 : 0);
    text.remove_prefix(text.find('@') + 1); // A login name is for ssh, which Slurm does without.
    if (is_ipv6_address(text)) {
        entry.name = text;
        return;
    }
    const auto mark = text.find_first_of(":*");
    if (text.starts_with('+'))
        parse_relative(entry, text.substr(0, mark));
    else
        parse_name(entry, text.substr(0, mark));
    const bool is_empty_nodes = entry.kind == HostEntry::Kind::empty;
    if (entry.excludes && (is_empty_nodes || mark != std::string_view::npos))
        throw Error("only whole nodes can be excluded, as in ^a, ^n[1-4] or ^+n0");
    if (mark == std::string_view::npos) return;

    const std::string_view count = text.substr(mark + 1);
    if (is_empty_nodes) {
        entry.number = parse_count(count, "node count");
    } else if (count == "*" || lower_case(count) == "auto") {
        entry.count = HostEntry::Count::all;
    } else {
        entry.count = HostEntry::Count::given;
        entry.slots = parse_slots(count);
    }
}

} // namespace

std::uint32_t parse_slots(std::string_view text) {
    return text == "0" ? 0 : parse_count(text, "slot count");
}

HostEntry parse_host_entry(std::string_view text, std::uint32_t line) {
    HostEntry entry{.text = std::string(text), .line = line};
    citing([&] { return quote(text) + ": "; }, [&] { parse_parts(entry, text); });
    return entry;
}

HostSpec parse_host_list(std::string_view list, const std::string& source) {
    HostSpec spec{.source = source};
    for (const std::string_view item : hostlist_items(list))
        spec.entries.push_back(
            citing([&] { return source + ": "; }, [&] { return parse_host_entry(item, 0); }));
    if (spec.entries.empty()) throw Error("{}: the list is empty; name nodes, as in a,b:4", source);
    return spec;
}

std::string cite(const std::string& source, const HostEntry& entry) {
    return formatted("{}{}: {}", source, entry.line == 0 ? "" : formatted(":{}", entry.line),
                     quote(entry.text));
}

} // namespace muster
