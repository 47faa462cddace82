// A task's requests of PMI-1 and PMI-2.
#include "../../shim/pmi/arguments.hpp"
#include "target.hpp"

#include <algorithm>

namespace muster::fuzz {
namespace {

using namespace shim::pmi;

/// PMI-2 can express any value, so what is written must read back the same.
void check_round_trip(const Message& request) {
    const auto text = format_message(request);
    if (!text || request.command.find(';') != std::string::npos) return;
    std::string_view input = *text;
    const auto again = RequestReader().take(input);
    require(again && input.empty() && again->command == request.command);
    require(
        std::equal(request.fields.begin(), request.fields.end(), again->fields.begin(), again->fields.end(),
                   [](const Field& a, const Field& b) { return a.name == b.name && a.value == b.value; }));
}

} // namespace

void exercise(std::string_view input) {
    RequestReader reader;
    // In pieces of several sizes, as a socket may deliver them.
    for (std::size_t size = 1; !input.empty(); input.remove_prefix(std::min(size++, input.size())))
        for (std::string_view piece = input.substr(0, size); !piece.empty();) {
            const auto request = reader.take(piece);
            if (!request) continue;
            if (request->protocol == Protocol::pmi2) check_round_trip(*request);
            if (request->command == "spawn") parse_spawn(*request);
            if (const auto group = find(*request, "group")) parse_group(*group);
        }
}

std::vector<std::string> examples() {
    return {"cmd=init pmi_version=1 pmi_subversion=1\ncmd=put kvsname=k key=a value=b c\n",
            "cmd=barrier_in group=0,4,2:17\ncmd=publish_name service=a b port=c\n",
            "mcmd=spawn\nnprocs=2\nexecname=a\ntotspawns=1\narg1=x\ninfo_key_0=path\ninfo_val_0=/\nendcmd\n",
            "    29cmd=kvs-put;key=a;value=b;;c;",
            "57    cmd=spawn;ppkey0=k;ppval0=v;subcmd=a;maxprocs=2;argv0=xy;"};
}

} // namespace muster::fuzz
