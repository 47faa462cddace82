#include "host_entry.hpp"

#include <muster/request/words.hpp>
#include <muster/step/hostlist.hpp>

#include <algorithm>
#include <set>
#include <span>

namespace muster {
namespace {

using Count = HostEntry::Count;

bool means_slots(std::string_view key) {
    return key == "slots" || key == "slot" || key == "cpu" || key == "count";
}

/// Open MPI takes "max" before or after any word for slots, joined by '-' or '_'.
bool means_max_slots(std::string key) {
    std::replace(key.begin(), key.end(), '-', '_');
    return (key.starts_with("max_") && means_slots(key.substr(4))) ||
           (key.ends_with("_max") && means_slots(key.substr(0, key.size() - 4)));
}

/// These say how to reach a node by ssh, which Slurm does without.
bool is_about_login(std::string_view key) {
    return key == "user" || key == "username" || key == "user-name" || key == "user_name" || key == "port";
}

void apply_settings(HostEntry& entry, std::span<const std::string> words) {
    bool has_max = false;
    for (const std::string& word : words) {
        const auto [key, value] = split_setting(word);
        if (value && is_about_login(key)) continue;
        if (!value || (!means_slots(key) && !means_max_slots(key)))
            throw Error("{} is unknown; a line is HOST [slots=N] [max_slots=N], HOST:N or HOST*N",
                        quote(word));
        if (entry.excludes)
            throw Error("{} is excluded, so it cannot have {}", quote(entry.text), quote(word));
        if (means_slots(key) ? entry.count != Count::none : has_max)
            throw Error("{} gives {} a second count; keep one", quote(word), quote(entry.text));
        if (means_slots(key)) {
            entry.slots = parse_slots(*value);
            entry.count = Count::given;
            entry.sets_slots = true;
        } else {
            entry.max_slots = parse_count(*value, "max_slots count");
            has_max = true;
        }
    }
    if (entry.slots > entry.max_slots)
        throw Error("{} has {} slots, which is more than its max_slots={}", quote(entry.text), entry.slots,
                    entry.max_slots);
    if (has_max && entry.count == Count::none) entry.count = Count::all;
}

/// Open MPI gives a bare name all its slots; MPICH, Slurm and PBS give it one. A file is in one of their
/// forms if it repeats a name or counts with ':' or '*', and has none of Open MPI's keywords.
bool is_open_mpi_form(const std::vector<HostEntry>& entries, bool has_keywords) {
    std::set<std::string_view> seen;
    return has_keywords || std::all_of(entries.begin(), entries.end(), [&](const HostEntry& entry) {
               return entry.count != Count::given && seen.insert(entry.text).second;
           });
}

} // namespace

HostSpec parse_host_file(std::string_view contents, const std::string& path) {
    HostSpec spec{.source = path};
    bool has_keywords = false;
    for_each_line_of_words(contents, path, [&](const std::vector<std::string>& words, std::uint32_t line) {
        for (const std::string_view item : hostlist_items(words.front())) {
            HostEntry entry = parse_host_entry(item, line);
            apply_settings(entry, std::span(words).subspan(1));
            has_keywords = has_keywords || entry.sets_slots || entry.max_slots != max_ranks;
            if (spec.entries.size() == max_ranks)
                throw Error("the file is past the limit of {} entries", max_ranks);
            spec.entries.push_back(std::move(entry));
        }
    });
    if (spec.entries.empty()) throw Error("{}: the file names no host; write one on each line", path);
    spec.bare_means_all = is_open_mpi_form(spec.entries, has_keywords);
    return spec;
}

} // namespace muster
