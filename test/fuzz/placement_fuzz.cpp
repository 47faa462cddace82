// What users write to place ranks. The first byte says whether the rest is a --host list, or a host, rank or
// application file.
#include "../../lib/request/app_file.hpp"
#include "target.hpp"

#include <muster/request/host_spec.hpp>

namespace muster::fuzz {

void exercise(std::string_view input) {
    if (input.empty()) return;
    const std::string_view text = input.substr(1);
    if (input.front() == 'l') {
        for (const HostEntry& entry : parse_host_list(text, "--host").entries)
            require(entry.slots <= max_ranks);
    } else if (input.front() == 'h') {
        for (const HostEntry& entry : parse_host_file(text, "hosts").entries)
            require(entry.slots <= max_ranks);
    } else if (input.front() == 'r') {
        const RankFile file = parse_rank_file(text, "ranks");
        require(file.cpus.size() == file.hosts.entries.size());
    } else {
        for (const AppLine& line : parse_app_file(text, "app", {{"SET", "1"}}))
            require(!line.program.argv.empty());
    }
}

std::vector<std::string> examples() {
    return {
        "la:2,b:*,n[1-4],+n1,+e:2,user@c*3",
        "l^a,b",
        "h# comment\r\na slots=2 max_slots=4\nb:3 /* more */\nn[1-2] // end\n",
        "rrank 0=a slot=0-1\nrank 1=+n1 slot=1:0,2;0:*\n",
        "a-np 2 --host a,b -x SET -x NEW=1 --map-by core ./a 'b c' \"d\"\n# comment\n-n 1 --wdir /tmp ./e\n",
        "a-n 1 -env A 1 -genvlist SET \\\n ./a : ./b\n",
    };
}

} // namespace muster::fuzz
