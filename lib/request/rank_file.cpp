#include "host_entry.hpp"

#include <muster/base/text.hpp>
#include <muster/request/cpu_list.hpp>
#include <muster/request/words.hpp>

#include <algorithm>

namespace muster {
namespace {

struct RankLine {
    std::uint32_t rank = 0;
    HostEntry host;
    std::string cpus;
};

Error not_a_rank_line(std::string_view text) {
    return Error(R"({} is unknown; a line is "rank N=HOST slot=CPUS", as in "rank 0=a slot=0-1")",
                 quote(text));
}

RankLine parse_line(const std::vector<std::string>& words, std::uint32_t number) {
    if (words.size() < 2 || lower_case(words[0]) != "rank") throw not_a_rank_line(words[0]);
    const auto [digits, host] = split_setting(words[1]);
    if (!host) throw not_a_rank_line(words[1]);
    const auto rank = parse_number<std::uint32_t>(digits);
    if (!rank || *rank >= max_ranks)
        throw Error("the rank {} is not a number from 0 to {}", quote(digits), max_ranks - 1);

    RankLine line{*rank, parse_host_entry(*host, number), ""};
    if (line.host.excludes || line.host.count != HostEntry::Count::none ||
        line.host.kind == HostEntry::Kind::empty || line.host.name.find('[') != std::string::npos)
        throw Error("{} is not one node; write a name or +nINDEX", quote(*host));
    for (std::size_t i = 2; i < words.size(); ++i) {
        const auto setting = split_setting(words[i]);
        if (i > 2 || !setting.second || (setting.first != "slot" && setting.first != "slots"))
            throw not_a_rank_line(words[i]);
        line.cpus = *setting.second;
        citing([&] { return quote(words[i]) + ": "; }, [&] { parse_cpu_list(line.cpus); });
    }
    return line;
}

} // namespace

RankFile parse_rank_file(std::string_view contents, const std::string& path) {
    std::vector<RankLine> lines;
    for_each_line_of_words(contents, path, [&](const std::vector<std::string>& words, std::uint32_t number) {
        lines.push_back(parse_line(words, number));
    });
    if (lines.empty())
        throw Error(R"({}: the file names no rank; write lines such as "rank 0=a slot=0-1")", path);
    const auto by_rank = [](const RankLine& left, const RankLine& right) { return left.rank < right.rank; };
    if (!std::is_sorted(lines.begin(), lines.end(), by_rank))
        std::stable_sort(lines.begin(), lines.end(), by_rank);

    RankFile file{{.source = path}, {}};
    file.hosts.entries.reserve(lines.size());
    for (RankLine& line : lines) {
        if (line.rank < file.cpus.size())
            throw Error("{}:{}: rank {} is a duplicate of line {}; give each rank one line", path,
                        line.host.line, line.rank, file.hosts.entries.back().line);
        if (line.rank > file.cpus.size())
            throw Error("{}:{}: rank {} is here, but rank {} is missing; give each rank from 0 a line", path,
                        line.host.line, line.rank, file.cpus.size());
        file.hosts.entries.push_back(std::move(line.host));
        file.cpus.push_back(std::move(line.cpus));
    }
    return file;
}

} // namespace muster
