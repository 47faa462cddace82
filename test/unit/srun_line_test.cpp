#include "planning.hpp"

#include <muster/base/text.hpp>
#include <muster/placement/slurm_distribution.hpp>
#include <muster/request/srun_line.hpp>

using namespace muster;

namespace {

SrunLine line_of(std::string_view text) {
    const auto words = split(text, ' ');
    return parse_srun_line(std::vector<std::string>(words.begin(), words.end()));
}

} // namespace

TEST_GROUP(SrunLine) {
    Planner planner;
};

TEST(SrunLine, FindsOptionsInEverySpelling) {
    for (const char* text :
         {"-N2 prog", "-N 2 prog", "-lON2 prog", "-K1 --nodes 2 prog", "--label --nodes=1 --nodes=2 -- prog",
          "-J -N3 --comment -N4 -N2 --mem 1G --exclusive prog"}) {
        CHECK_TEXT_EQUAL("2", line_of(text).find("nodes").value_or(""));
        CHECK_TEXT_EQUAL("prog", join(line_of(text).command, " "));
    }
    CHECK_TEXT_EQUAL("3", line_of("--ntasks-per-n 3 prog").find("ntasks-per-node").value_or(""));
    CHECK(!line_of("prog -N2").find("nodes"));
    CHECK(line_of("-l --app file").command.empty());
}

TEST(SrunLine, DropsOptionsAndKeepsTheRest) {
    const SrunLine line = line_of("-lN 2 -p debug --time 5 -o out --dist=cyclic -K1 prog");
    const std::array<std::string_view, 2> layout{"nodes", "distribution"};
    CHECK_TEXT_EQUAL("-l -p debug --time 5 -o out -K1", join(line.words_without(layout), " "));
    CHECK_TEXT_EQUAL("-p debug --time 5", join(job_options(line, layout), " "));
}

TEST(SrunLine, SrunsOwnOptionsWinOverTheJobs) {
    const PlacementTexts inherited{
        .host = "a,b", .app = "apps", .policy = {.map_by = "package:PE=2", .rank_by = "fill"}};
    const auto merged = [&](const PlacementTexts& own, const char* options) {
        const PlacementTexts texts = with_defaults(own, inherited, step_shape(line_of(options), {}), true);
        return join({texts.host, texts.app, texts.policy.map_by, texts.policy.rank_by, texts.policy.bind_to},
                    "|");
    };
    CHECK_TEXT_EQUAL("a,b||package:PE=2|fill|", merged({}, "-n2"));
    CHECK_TEXT_EQUAL("||package:PE=2|fill|", merged({.hostfile = "hosts"}, "-n2"));
    CHECK_TEXT_EQUAL("||package:PE=2|fill|", merged({}, "-N1"));
    CHECK_TEXT_EQUAL("a,b||||", merged({}, "--cpu-bind=cores"));
    CHECK_TEXT_EQUAL("a,b||node||", merged({.policy = {.map_by = "node"}}, "-n2"));
    CHECK_TEXT_EQUAL("a,b||||none", merged({.policy = {.bind_to = "none"}}, "-n2"));
    CHECK_TEXT_EQUAL("a,b||||", merged({}, "-m cyclic"));
    CHECK_TEXT_EQUAL("||||", merged({}, "-m plane=2"));
}

TEST(SrunLine, TheJobsOptionsAreOverriddenByARankFileAndToCpusPerTask) {
    const auto merged = [](const PlacementTexts& own, const char* options, const PlacementTexts& inherited) {
        const PlacementTexts texts = with_defaults(own, inherited, step_shape(line_of(options), {}), true);
        return join({texts.rankfile, texts.policy.map_by, texts.policy.bind_to}, "|");
    };
    const PlacementTexts rank_file{.rankfile = "ranks"};
    const PlacementTexts by_package{.policy = {.bind_to = "package"}};
    const PlacementTexts by_core{.policy = {.bind_to = "core"}};
    CHECK_TEXT_EQUAL("ranks||", merged(rank_file, "-n2", by_package));
    CHECK_TEXT_EQUAL("||package", merged(by_package, "-n2", rank_file));
    CHECK_TEXT_EQUAL("ranks||core", merged(rank_file, "-n2", by_core));
    CHECK_TEXT_EQUAL("ranks||core", merged(by_core, "-n2", rank_file));

    const PlacementTexts in_sequence{.host = "a,b", .policy = {.map_by = "seq"}};
    CHECK_TEXT_EQUAL("|seq|", merged({}, "-n2", in_sequence));
    CHECK_TEXT_EQUAL("|seq|", merged({.hostfile = "hosts"}, "-n2", in_sequence));
    CHECK_TEXT_EQUAL("||", merged({}, "-N1", in_sequence));

    const PlacementTexts wide{.policy = {.map_by = "slot:PE=4", .bind_to = "core"}};
    CHECK_TEXT_EQUAL("||core", merged({}, "-c2", wide));
    CHECK_TEXT_EQUAL("|slot:PE=4|core", merged({}, "-c4", wide));
}

TEST(SrunLine, UsesSlurmsOwnDistributionsWhereTheyFit) {
    const auto distribution = [&](const char* options, bool exact = false) {
        const Layout layout = planner.place(options).layout;
        const Distribution result =
            distribution_for(layout, std::vector<std::uint32_t>(layout.ranks.node_count(), 16), exact);
        return result.options.back() + result.host_file;
    };
    CHECK_TEXT_EQUAL("--distribution=block,NoPack", distribution("--host=a:3,c:2"));
    CHECK_TEXT_EQUAL("--distribution=cyclic", distribution("--map-by=node -n 9"));
    CHECK_TEXT_EQUAL("--distribution=plane=4", distribution("--host=a:4,b:4,c:1"));
    CHECK_TEXT_EQUAL("--distribution=plane=2", distribution("--map-by=package:SPAN"));
    CHECK_TEXT_EQUAL("--distribution=arbitraryb\na\n", distribution("--host=b,a"));
    CHECK_TEXT_EQUAL("--distribution=arbitrarya\nb\nb\n", distribution("--host=a,b:2"));
    CHECK_TEXT_EQUAL("--distribution=arbitrarya\na\nb\n", distribution("--host=a:2,b", true));
    CHECK_TEXT_EQUAL("--ntasks-per-node=2", distribution("--host=a:2,b:2", true));
    planner.set_nodes("n[1-10000]");
    CHECK_ERROR("too slow for more than 100000", distribution("--host=n[2-10000,1]:16"));
}
