#include "../../shim/pmi/arguments.hpp"
#include "../../shim/pmi/process_mapping.hpp"

#include <muster/base/text.hpp>

#include <algorithm>
#include <random>

#include "check.hpp"

using namespace muster;
using namespace muster::shim::pmi;

namespace {

std::vector<Message> read_requests(std::string_view stream, std::size_t piece = std::string::npos) {
    RequestReader reader;
    std::vector<Message> requests;
    for (; !stream.empty(); stream.remove_prefix(std::min(piece, stream.size())))
        for (std::string_view input = stream.substr(0, piece); !input.empty();)
            if (auto request = reader.take(input)) requests.push_back(*request);
    return requests;
}

std::string describe(const std::vector<Message>& requests) {
    std::string text;
    for (const Message& request : requests) {
        text += (request.protocol == Protocol::pmi1 ? "1 " : "2 ") + request.command;
        for (const Field& field : request.fields)
            text += "|" + field.name + ":" + field.value;
        text += "\n";
    }
    return text;
}

std::string mapping_of(const std::vector<std::uint32_t>& nodes, Protocol protocol = Protocol::pmi1) {
    std::vector<NodeIndex> indexes(nodes.size());
    std::transform(nodes.begin(), nodes.end(), indexes.begin(), [](auto node) { return NodeIndex{node}; });
    return process_mapping(RankMap(indexes), protocol).value_or("none");
}

/// As MPICH reads it: once through, and then again from the first triple that begins at node 0.
std::vector<std::uint32_t> nodes_in(std::string_view mapping, std::size_t ranks) {
    std::vector<std::array<std::uint32_t, 3>> triples;
    for (const std::string_view piece : split(mapping.substr(std::string_view("(vector,(").size()), '(')) {
        const auto numbers = split(piece.substr(0, piece.find(')')), ',');
        std::transform(numbers.begin(), numbers.end(), triples.emplace_back().begin(),
                       [](std::string_view text) { return parse_number<std::uint32_t>(text).value(); });
    }
    const auto again =
        std::find_if(triples.begin(), triples.end(), [](auto triple) { return triple[0] == 0; });
    std::vector<std::uint32_t> nodes;
    for (auto next = triples.begin(); nodes.size() < ranks;
         next = next + 1 == triples.end() ? again : next + 1)
        for (std::uint32_t node = 0; node < (*next)[1]; ++node)
            nodes.insert(nodes.end(), (*next)[2], (*next)[0] + node);
    nodes.resize(ranks);
    return nodes;
}

} // namespace

TEST_GROUP(Pmi){};

TEST(Pmi, ReadsBothProtocolsHoweverTheStreamIsCut) {
    const std::string stream = "cmd=put  kvsname=k key=a value=b c=d\n"
                               "cmd=publish_name service=open sea port=p\n"
                               "    30cmd=kvs-put;key=;;;value=a;;b;"
                               "22    cmd=kvs-get;jobid=;k=;"
                               "cmd=barrier_in \n";
    for (std::size_t piece = 1; piece <= stream.size(); ++piece)
        CHECK_TEXT_EQUAL("1 put|kvsname:k|key:a|value:b c=d\n"
                         "1 publish_name|service:open sea|port:p\n"
                         "2 kvs-put|key:;|value:a;b\n"
                         "2 kvs-get|jobid:|k:\n"
                         "1 barrier_in\n",
                         describe(read_requests(stream, piece)));
}

TEST(Pmi, RefusesWhatIsMalformedWithoutWaitingForMore) {
    CHECK_ERROR("\"x\" does not begin with cmd=", read_requests("x"));
    CHECK_ERROR("does not begin with cmd=", read_requests("\n"));
    CHECK_ERROR("\"key\" is not NAME=VALUE", read_requests("cmd=get key\n"));
    CHECK_ERROR("\"=b\" is not NAME=VALUE", read_requests("cmd=get =b\n"));
    CHECK_ERROR("\"1 2   \" is not a length", read_requests("1 2   "));
    CHECK_ERROR("announces 999999 bytes", read_requests("999999"));
    CHECK_ERROR("does not begin with cmd=", read_requests("0     "));
    CHECK_ERROR("\"cmd\" does not end with ;", read_requests("5     cmd=a"));
    CHECK_ERROR("in place of a number", read_requests("mcmd=spawn\ntotspawns=-1\n"));
    CHECK_ERROR("longer than 4096 bytes", read_requests("cmd=" + std::string(max_line, 'a')));
    std::string endless = "mcmd=spawn\n";
    while (endless.size() <= max_list + max_line)
        endless += "arg1=a\n";
    CHECK_ERROR("longer than 1048576 bytes", read_requests(endless));
}

TEST(Pmi, WritesAnswers) {
    const Fields fields{{"rc", "0"}, {"value", "a;b"}};
    CHECK_TEXT_EQUAL("cmd=x rc=0 value=a;b\n", *format_message({Protocol::pmi1, "x", fields}));
    CHECK_TEXT_EQUAL("22    cmd=x;rc=0;value=a;;b;", *format_message({Protocol::pmi2, "x", fields}));
    CHECK_FALSE(format_message({Protocol::pmi1, "x", {{"value", "a\ncmd=y"}}}));
}

TEST(Pmi, ReadsASpawnOfSeveralProgramsInEitherProtocol) {
    const std::string in_pmi2 =
        "cmd=spawn;ncmds=2;preputcount=1;ppkey0=k;ppval0=v;subcmd=a;maxprocs=2;argc=2;"
        "argv0=x y;argv1=;subcmd=b;maxprocs=3;argc=0;infokeycount=2;infokey0=host;"
        "infoval0=n2;infokey1=path;infoval1=/opt;";
    const auto requests = read_requests(
        "mcmd=spawn\nnprocs=2\nexecname=a\ntotspawns=2\nspawnssofar=1\narg1=x y\narg2=\nargcnt=2\n"
        "preput_num=1\npreput_key_0=k\npreput_val_0=v\ninfo_num=0\nendcmd\n"
        "mcmd=spawn\nnprocs=3\nexecname=b\ntotspawns=2\nspawnssofar=2\nargcnt=0\ninfo_num=2\n"
        "info_key_0=host\ninfo_val_0=n2\ninfo_key_1=path\ninfo_val_1=/opt\nendcmd\n" +
        formatted("{:6}{}", in_pmi2.size(), in_pmi2));
    CHECK_EQUAL(2, requests.size());
    for (const Message& request : requests) {
        const SpawnArguments spawn = parse_spawn(request);
        std::string text;
        for (const SpawnApplication& program : spawn.applications)
            text += formatted("{} of {} on {};", program.count, join(program.argv, "|"), program.host);
        CHECK_TEXT_EQUAL("2 of a|x y| on ;3 of /opt/b on n2;", text);
        CHECK_TEXT_EQUAL("v", spawn.presets.at("k"));
    }
    CHECK_ERROR("before it names one", parse_spawn({Protocol::pmi2, "spawn", {{"argv0", "a"}}}));
}

TEST(Pmi, ReadsTheGroupOfABarrier) {
    CHECK_TEXT_EQUAL("0-1,8", parse_group("8,0,1:17").ranks.text());
    CHECK_TEXT_EQUAL("17", parse_group("8,0,1:17").tag);
    CHECK(parse_group("WORLD:0").kind == Group::Kind::step);
    CHECK(parse_group("NODE:3").kind == Group::Kind::node);
    CHECK_ERROR("\"\" in place of a rank", parse_group("1,,2:0"));
    CHECK_ERROR("not the tag", parse_group("WORLD:x"));
}

TEST(Pmi, MapsRegularLayoutsOfAnySizeInAFewBytes) {
    CHECK_TEXT_EQUAL("(vector,(0,2,2),(2,1,1))", mapping_of({0, 0, 1, 1, 2}));
    std::vector<std::uint32_t> plane(100'001);
    for (std::size_t rank = 0; rank < plane.size(); ++rank)
        plane[rank] = rank / 2 % 7;
    CHECK_TEXT_EQUAL("(vector,(0,7,2))", mapping_of(plane));
}

TEST(Pmi, AMappingIsRightOrAbsentButNeverTooLongForItsClient) {
    unsigned absent = 0;
    for (unsigned seed = 0; seed < 600; ++seed) {
        std::mt19937 random(seed);
        std::vector<std::uint32_t> nodes(1 + seed / 2);
        const std::size_t period = seed % 2 == 0 ? nodes.size() : 1 + random() % 5;
        for (std::size_t rank = 0; rank < nodes.size(); ++rank)
            nodes[rank] = rank < period ? random() % 3 : nodes[rank - period];
        const std::string mapping = mapping_of(nodes);
        absent += mapping == "none" ? 1 : 0;
        CHECK(mapping == "none" || (mapping.size() < 674 && nodes_in(mapping, nodes.size()) == nodes));
        CHECK(mapping_of(nodes, Protocol::pmi2).size() < max_value);
    }
    CHECK(absent > 0 && absent < 300);
}
