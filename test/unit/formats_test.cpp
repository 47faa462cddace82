// The small formats: plugstack.conf's arguments, --multi-prog files and the plan.
#include <muster/base/text.hpp>
#include <muster/protocol/launch_message.hpp>
#include <muster/request/multi_prog.hpp>

#include "check.hpp"

using namespace muster;
using namespace std::string_literals;

namespace {

Site site_of(const std::vector<std::string>& arguments) {
    return parse_site(arguments);
}

std::string programs_of(std::string_view text, std::uint32_t tasks) {
    std::vector<std::string> lines;
    for (const Application& application : parse_multi_prog(text, tasks))
        lines.push_back(application.ranks.text() + ":" + join(application.argv, "|"));
    return join(lines, " ");
}

std::string encoded(std::uint32_t ranks_with_a_program) {
    const Layout layout{"n[1-2]",
                        RankMap(std::vector{NodeIndex{1}, NodeIndex{0}}),
                        {{RankSet(Rank{0}, ranks_with_a_program), {"a"}}}};
    return encode_plan({.universe = "u", .step = {.number = StepNumber{3}, .layout = layout}}, {7}, 2000);
}

} // namespace

TEST_GROUP(Site){};

TEST(Site, ReadsEachArgument) {
    const Site site = site_of({"topology=/t/%n.xml", "forward=A*,,B", "exclude=C", "ports=2000-2001",
                               "serve=pmix", "tmpdir=/a=b", "timeout=5"});
    CHECK_TEXT_EQUAL("/t/%n.xml A* B C /a=b",
                     join({site.topology, join(site.forward, " "), site.exclude.at(0), site.tmpdir}, " "));
    CHECK(site.ports && site.ports->low == 2000 && site.ports->high == 2001 && site.serve_pmix);
    CHECK_EQUAL(5, site.timeout_seconds);
    CHECK_EQUAL(60, site_of({}).timeout_seconds);
}

TEST(Site, NamesTheArgumentThatItRefuses) {
    for (const std::string argument :
         {"tmpdri=/tmp", "tmpdir", "tmpdir=tmp", "ports=2000", "ports=3000-2000", "ports=80-2000",
          "ports=2000-65536", "timeout=0", "timeout=5s", "serve=pmi2"})
        CHECK_ERROR("plugstack.conf: \"" + argument + "\": ", site_of({argument}));
    CHECK_ERROR("given twice", site_of({"timeout=1", "timeout=2"}));
}

TEST_GROUP(MultiProg){};

TEST(MultiProg, GivesATaskToTheFirstLineThatNamesIt) {
    CHECK_TEXT_EQUAL("1,3:a 0,2:b 4:d", programs_of("1,3 a\n0-3 b\n2,9 c\n* d", 5));
}

TEST(MultiProg, ReadsCommentsQuotesAndContinuations) {
    CHECK_TEXT_EQUAL("0:a|b c|d e||f 1:g",
                     programs_of("# it's\n\n 0\ta 'b c' d\\ e '' \\\n f\r\n1 g\r\n", 2));
}

TEST(MultiProg, RefusesBadListsAndTasksWithoutALine) {
    CHECK_ERROR("\"x\" is not a list of tasks", parse_multi_prog("x a", 1));
    CHECK_ERROR("no line names task 1", parse_multi_prog("0,2 a", 3));
}

TEST_GROUP(LaunchMessage){};

TEST(LaunchMessage, HoldsWhatWasEncoded) {
    const LaunchMessage launch = decode_launch(encoded(2));
    CHECK(launch.secret == Secret{7} && launch.port == 2000 && launch.step == StepNumber{3});
    CHECK(read_plan(launch).step.layout.ranks.node_of(Rank{0}) == NodeIndex{1});
}

TEST(LaunchMessage, IsRefusedIfCutShortAnywhere) {
    const std::string text = encoded(2);
    for (std::size_t size = 0; size < text.size(); ++size)
        CHECK(error_of([&] { decode_launch(text.substr(0, size)); }) != "no error");
}

TEST(LaunchMessage, IsRefusedFromAnotherReleaseOrWithAnUnsoundPlan) {
    LaunchMessage launch = decode_launch(encoded(2));
    launch.version = "0.0.0";
    CHECK_ERROR("srun has 0.0.0", read_plan(launch));
    CHECK_ERROR("do not share out its 2 ranks", read_plan(decode_launch(encoded(1))));
}
