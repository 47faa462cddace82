#include "planning.hpp"

#include <muster/base/text.hpp>

using namespace muster;

TEST_GROUP(Defaults) {
    Planner planner;
};

TEST(Defaults, SrunsOwnOptionsWinOverTheJobs) {
    const PlacementTexts inherited{
        .host = "a,b", .app = "apps", .policy = {.map_by = "package:PE=2", .rank_by = "fill"}};
    const auto merged = [&](const PlacementTexts& own, const char* options) {
        const PlacementTexts texts =
            with_defaults(own, inherited, step_shape(planner.settings(options), {}), true);
        return join({texts.host, texts.app, texts.policy.map_by, texts.policy.rank_by, texts.policy.bind_to},
                    "|");
    };
    CHECK_TEXT_EQUAL("a,b||package:PE=2|fill|", merged({}, "-n2"));
    CHECK_TEXT_EQUAL("||package:PE=2|fill|", merged({.hostfile = "hosts"}, "-n2"));
    CHECK_TEXT_EQUAL("||package:PE=2|fill|", merged({}, "-N1"));
    CHECK_TEXT_EQUAL("a,b||||", merged({}, "--cpu-bind=cores"));
    CHECK_TEXT_EQUAL("a,b||||", merged({}, "--cpu-bind=none"));
    CHECK_TEXT_EQUAL("a,b||node||", merged({.policy = {.map_by = "node"}}, "-n2"));
    CHECK_TEXT_EQUAL("a,b||||none", merged({.policy = {.bind_to = "none"}}, "-n2"));
    CHECK_TEXT_EQUAL("a,b||||", merged({}, "-m cyclic"));
    CHECK_TEXT_EQUAL("||||", merged({}, "-m plane=2"));
    for (const char* own_layout : {"--relative=1", "--no-allocate", "--ntasks-per-socket=1",
                                   "--ntasks-per-core=1", "--hint=memory_bound", "-m arbitrary -w a,a"})
        CHECK_TEXT_EQUAL("||||", merged({}, own_layout));
}

TEST(Defaults, TheJobsOptionsAreOverriddenByARankFileAndByCpusPerTask) {
    const auto merged = [&](const PlacementTexts& own, const char* options, const PlacementTexts& inherited) {
        const PlacementTexts texts =
            with_defaults(own, inherited, step_shape(planner.settings(options), {}), true);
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
