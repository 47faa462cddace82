#include "planning.hpp"

#include <muster/base/text.hpp>
#include <muster/request/multi_prog.hpp>

using namespace muster;

TEST_GROUP(Programs) {
    Planner planner;
};

TEST(Programs, ShareNodesButNotCpus) {
    check_plans(planner,
                {
                    {"--app={}", "b b a b", "-n 2 --host b:2 one\n-np 2 -H a,b two\n"},
                    {"--app={} --host=c:3,a:2", "c c c a a", "-n 2 one\ntwo\n"},
                    {"--app={}", "a b c d", "--host a one\n--host +e:2 two\n--host +e three\n"},
                    {"--app={} --bind-to=core", "a:0-1 a:8-9 a:2-5 a:6-7",
                     "-n 2 --map-by package one\n-n 1 --map-by slot:PE=2 two\n-n 1 three\n"},
                    {"--app={}", "a:0-1 a:2-3", "-n 1 one\n-n 1 --bind-to core two\n"},
                    {"--app={} --host=a,b,a --map-by=seq --bind-to=none", "a b a", "-n 2 one\ntwo\n"},
                    {"--app={} --bind-to=none", "a b c d a", "-N 1 one\n-n 1 two\n"},
                    {"--app={} --ntasks-per-node=1", "a b c d", "-n 2 one\ntwo\n"},
                    {"--app={}", "b a a c", "-H b one ':' a: : -H a:2 -- two :\n-H c three\n"},
                });
    CHECK_TEXT_EQUAL("b:2-3 b:0-1",
                     planner.plan("--app={} --rankfile=" + planner.file("rank 0=b slot=1\nrank 1=b slot=0\n"),
                                  "-n 1 one\ntwo\n"));
    const Layout layout = planner.place("--app={}", "-n 2 one\n-n 3 two\n").layout;
    CHECK_TEXT_EQUAL("2-4", layout.applications.at(1).ranks.text());
}

TEST(Programs, LinesAreReadAsPeopleWriteThem) {
    const Request request = planner.request(
        "--app={}",
        "\xEF\xBB\xBF# title\r\n\r\n\t-NP = 2 --Host a, b --wdir /tmp -x HOME -x A=1 -x B= -x C = 3 ./one -n 'a b' \"\" $x\\ y http://z # note\r\n// end");
    const Program& program = request.programs.at(0);
    CHECK_EQUAL(1, request.programs.size());
    CHECK_EQUAL(2, program.count.value_or(0));
    CHECK_EQUAL(2, program.hosts->entries.size());
    CHECK_TEXT_EQUAL("/tmp", program.directory);
    CHECK_TEXT_EQUAL("A=1 B= C=3 HOME=/home/alice", join(environment_entries(program.environment), " "));
    CHECK_TEXT_EQUAL("./one|-n|a b||$x y|http://z", join(program.argv, "|"));
}

TEST(Programs, HydrasVariablesAndContinuedLinesAreRead) {
    const Request request = planner.request(
        "--app={}",
        "-n 1 -env A 1 -env B=2 \\\r\n  -envlist HOME,UNSET ./one a\\ \nb # no more \\\n-genv A 0 -genv C '' ./two \\");
    CHECK_EQUAL(2, request.programs.size());
    CHECK_TEXT_EQUAL("./one|ab", join(request.programs[0].argv, "|"));
    CHECK_TEXT_EQUAL("A=1 B=2 C= HOME=/home/alice",
                     join(environment_entries(request.programs[0].environment), " "));
    CHECK_TEXT_EQUAL("./two", join(request.programs[1].argv, "|"));
    CHECK_TEXT_EQUAL("A=0 C=", join(environment_entries(request.programs[1].environment), " "));
}

TEST(Programs, ReachSlurmWordForWord) {
    std::vector<Application> applications{{.ranks = {Rank{0}, 2}, .argv = {"a b", "", "it's", "%t\\", "#"}},
                                          {.ranks = {Rank{2}, 1}, .argv = {"two"}}};
    const auto read = parse_multi_prog(multi_prog_text(applications), 3);
    CHECK(read.at(0).argv == applications[0].argv);
    CHECK_TEXT_EQUAL("2", read.at(1).ranks.text());
    applications[1].argv.resize(128, "x");
    CHECK_ERROR("two has 127 arguments", multi_prog_text(applications));
    applications[1].argv = {"two", "a\nb"};
    CHECK_ERROR("line break", multi_prog_text(applications));
}

TEST(Programs, BadLinesAreRefusedWithTheirNumber) {
    check_refusals(
        planner, {
                     {"--app={}", R"(:2: the option "--mca" is unknown)", "-n 1 one\n--mca x y two\n"},
                     {"--app={}", ":1: the line names no program", "-n 1\n"},
                     {"--app={}", R"("-n" needs a value)", "-n\n"},
                     {"--app={}", R"("-env" needs a name and a value)", "-env A\n"},
                     {"--app={}", "repeats", "-n 1 -n 2 one\n"},
                     {"--app={}", "never closed", "one 'a\n"},
                     {"--app={}", "no variable that is set", "-x UNSET one\n"},
                     {"--app={}", R"(:2: --host: "z" is outside)", "-n 1 one\n--host z two\n"},
                     {"--app={}", R"(:1: --map-by: "x")", "--map-by x one\n"},
                     {"--app={}", ":2: too few slots", "one\n-n 1 two\n"},
                     {"--app={}", "earlier programs left 6", "--host a:10 one\n--host a:10 two\n"},
                     {"--app={}", "names no program", "\n"},
                     {"--app={} --ntasks-per-node=1", ":2: --ntasks-per-node=1 leaves no room", "one\ntwo\n"},
                     {"--app={} -n 3", "-n 3 and the 2 ranks of --app=", "-n 2 one\n"},
                     {"--app={} ./two", R"(the command "./two" contradict)", "-n 2 one\n"},
                 });
}

TEST(Programs, ChildrenGoIntoFreeSlotsAndCpus) {
    planner.set_nodes("a,b");
    planner.allocation.nodes = {{"a", 4, 4}, {"b", 4, 4}};
    SpawnRequest spawn{
        .running = {planner.place("--host=a:2 --map-by=package --bind-to=core"), planner.place("--host=b")}};
    const auto children = [&](std::vector<SpawnApplication> applications) {
        spawn.applications = std::move(applications);
        return place(make_request(spawn, {}, read_file), planner.allocation, planner.source());
    };
    CHECK_TEXT_EQUAL("a a b b b", planner.text_of(children({{{"one"}, 1}, {{"two"}, 4}})));
    CHECK_TEXT_EQUAL("b b b", planner.text_of(children({{.argv = {"one"}, .count = 3, .host = "b"}})));
    CHECK_ERROR("too few slots for 6 ranks: the allocation, beside the running ranks, has room for 5",
                children({{{"one"}, 6}}));
    CHECK_ERROR("too few slots", children({{.argv = {"one"}, .count = 3, .host = "a:3"}}));
    CHECK_ERROR("empty node", children({{.argv = {"one"}, .count = 1, .host = "+e"}}));

    spawn.running.push_back(children({{.argv = {"one"}, .count = 3, .bind_to = "core"}}));
    CHECK_TEXT_EQUAL("a:2-3 a:4-5 b:2-3", planner.text_of(spawn.running.back()));
    CHECK_TEXT_EQUAL("b:4-5", planner.text_of(children({{.argv = {"one"}, .count = 1, .bind_to = "core"}})));
}

TEST(Programs, TheMapShowsRanksAndMasks) {
    const auto shown = [&](const char* options, const char* contents) {
        const Placement placement = planner.place(options, contents);
        return map_text(placement, tabulate(placement, planner.source()));
    };
    CHECK_TEXT_EQUAL("4 ranks on 2 nodes\napp 0: one, 3 ranks\napp 1: two, 1 rank\n"
                     "NODE  RANKS  APP  CPUS  MASK\n"
                     "b     0-1    0    0-7   [BB/BB/BB/BB][../../../..]\n"
                     "      2      0    8-15  [../../../..][BB/BB/BB/BB]\n"
                     "a     3      1          unbound\n",
                     shown("--app={}", "--host b:3 --map-by package one\n--host a --bind-to none two\n"));
    planner.set_nodes("n[1-100]");
    CHECK_TEXT_EQUAL("199 ranks on 100 nodes; binding is left to Slurm\n"
                     "NODE  RANKS\n"
                     "n[1-99]: 99 nodes like n1, with ranks 0-197\n"
                     "n1    0-1\n"
                     "n100  198\n",
                     shown("--host=n[1-100] -n 199", ""));
}
