#include "machines.hpp"
#include "planning.hpp"

#include <muster/base/text.hpp>
#include <muster/protocol/codec.hpp>

#include <random>

using namespace muster;

TEST_GROUP(Mapping) {
    Planner planner;
};

TEST(Mapping, DistributesOverSlotsNodesAndObjects) {
    check_plans(planner, {
                             {"--host=a:4,b:1,c:4 --map-by=node --bind-to=none", "a b c a c a c a c"},
                             {"--host=a:3,b:3 -n 5 --map-by=node --rank-by=slot --bind-to=none", "a a a b b"},
                             {"--host=a:3,b:3 -n 5 --rank-by=node", "a b a b a"},
                             {"--host=a:4,b:4 -n 6 --map-by=package --bind-to=core",
                              "a:0-1 a:2-3 a:8-9 a:10-11 b:0-1 b:8-9"},
                             {"--host=a:3 --map-by=numa", "a:0-3 a:4-7 a:8-11"},
                             {"--host=a:2 --map-by=L3", "a:0-3 a:4-7"},
                             {"--host=a:3 --map-by=hwthread", "a:0 a:1 a:2"},
                             {"--host=a:3 --map-by=package:HWTCPUS --bind-to=core", "a:0-1 a:0-1 a:8-9"},
                             {"--host=a,b --map-by=ppr:1:socket", "a:0-7 a:8-15 b:0-7 b:8-15"},
                             {"-n 3 --map-by=ppr:2:package --bind-to=core", "a:0-1 a:2-3 a:8-9"},
                             {"--map-by=ppr:1:node --bind-to=none", "a b c d"},
                             {"--host=a:8,b:8 -n 6 --map-by=package:SPAN --bind-to=core",
                              "a:0-1 a:8-9 b:0-1 b:8-9 a:2-3 a:10-11"},
                             {"--host=a:8,b:8 --map-by=slot:PE=3", "a:0-5 a:8-13 b:0-5 b:8-13"},
                             {"-n 2 --map-by=slot:PE=6", "a:0-11 b:0-11"},
                             {"-n 3 --map-by=socket:pe=2,span", "a:0-3 a:8-11 b:0-3"},
                             {"-n 2 --map-by=:PE=3:HWTCPUS", "a:0-2 a:3-5"},
                             {"--host=a:2,b:2 -n 7 --map-by=package:OVERSUBSCRIBE", "a a a a b b b"},
                         });
}

TEST(Mapping, RankingOnlyRenumbers) {
    const auto ranked = [&](const std::string& policy) {
        return planner.plan("--host=a:3,b:3 --map-by=package --rank-by=" + policy);
    };
    for (const char* policy : {"slot", "socket"})
        CHECK_TEXT_EQUAL("a:0-7 a:8-15 a:0-7 b:0-7 b:8-15 b:0-7", ranked(policy));
    for (const char* policy : {"fill", "socket:fill", "core"})
        CHECK_TEXT_EQUAL("a:0-7 a:0-7 a:8-15 b:0-7 b:0-7 b:8-15", ranked(policy));
    for (const char* policy : {"span", "socket:span"})
        CHECK_TEXT_EQUAL("a:0-7 a:8-15 b:0-7 b:8-15 a:0-7 b:0-7", ranked(policy));
    CHECK_TEXT_EQUAL("a:0-7 b:0-7 a:8-15 b:8-15 a:0-7 b:0-7", ranked("node"));
}

TEST(Mapping, BindsByOpenMpisDefaults) {
    check_plans(planner,
                {
                    {"-n 2 --map-by=slot", "a:0-1 a:2-3"},
                    {"-n 3 --map-by=slot", "a:0-3 a:0-3 a:4-7"},
                    {"-n 3 --bind-to=package", "a:0-7 a:0-7 a:8-15"},
                    {"-n 2 --bind-to=hwthread", "a:0 a:1"},
                    {"-n 2 --map-by=core --bind-to=package", "a:0-7 a:0-7"},
                    {"--host=a:9 --map-by=core", "a a a a a a a a a"},
                    {"--host=a:3 --cpu-set=1,5 --bind-to=core:overload-allowed", "a:2-3 a:2-3 a:10-11"},
                    {"-n 3 --cpu-set=1,2", "a:2-5 a:2-5 b:2-5"},
                    {"-n 2 --cpu-set=3-99 --map-by=package", "a:6-7 a:8-15"},
                    {"-n 4 --map-by=pe-list=1,2,5:ORDERED", "a:2-3 a:4-5 a:10-11 b:2-3"},
                });
    const BindingPlan plan = planner.place("-n 2 --map-by=socket:pe=2").binding;
    CHECK_TEXT_EQUAL("package:PE=2 fill core", join({plan.map_by, plan.rank_by, plan.bind_to}, " "));
    CHECK(planner.place("--host=a,b").binding.policies.empty());
}

TEST(Mapping, EachNodeUsesItsOwnTopologyAndGrant) {
    planner.set_hardware("a", Topology::synthetic("package:1 [numa] [numa] core:4 pu:1"));
    planner.set_hardware("b", Topology::synthetic("package:2 core:4 pu:2"), "4-9");
    check_plans(planner,
                {
                    {"--host=a,b,c --map-by=ppr:1:package", "a:0-3 b:4-7 b:8-9 c:0-7 c:8-15"},
                    {"--host=a --map-by=ppr:1:numa", "a:0-3"},
                    {"--host=b:3 --map-by=package --bind-to=core --rank-by=slot", "b:4-5 b:8-9 b:6-7"},
                    {"--host=b:4,a:4 -n 5 --bind-to=core", "b:4-5 b:6-7 b:8-9 a:0 a:1"},
                });
    check_refusals(planner, {{"--host=c,a --map-by=l3cache", "node a: the topology has no l3cache"}});
}

TEST(Mapping, FillsTheCpusNearestADeviceFirst) {
    planner.set_hardware("a", machines::with({{"mlx5_0", 0}, {"hfi1_0", 3}}, Planner::usual_processors));
    planner.set_hardware("b", machines::with({{"hfi1_0", 1}, {"hfi1_1", 2}}, Planner::usual_processors));
    check_plans(planner, {
                             {"--host=a:5 --map-by=device=hfi1_0", "a:12-13 a:14-15 a:8-9 a:10-11 a:0-1"},
                             {"--host=a,b --map-by=device=hfi1_0 --bind-to=numa", "a:12-15 b:4-7"},
                             {"--host=a:1,b:4 --map-by=device=network", "a:12-13 b:4-5 b:6-7 b:8-9 b:10-11"},
                             {"--host=a:2 --map-by=dist:PE=2", "a:12-15 a:8-11"},
                             {"--host=a --map-by=dist:device=mlx5_0", "a:0-1"},
                         });
    check_refusals(planner,
                   {{"--host=a --map-by=device=hfi1_1",
                     R"(node a: there is no device "hfi1_1" to map by; the node has mlx5_0, hfi1_0)"},
                    {"--host=c --map-by=dist", "no fabric device"}});
}

TEST(Mapping, LeavesADeviceInOrderOfLatency) {
    planner.set_hardware("a", machines::with_latencies({{"hfi1_0", 0}}));
    check_plans(planner, {{"--host=a:6 --map-by=dist", "a:0 a:1 a:4 a:5 a:2 a:3"}});
}

TEST(Mapping, PrefersActiveDevicesAndThenOmniPath) {
    planner.set_hardware("a", machines::with({{"mlx5_0", 0}, {"hfi1_0", 1}}));
    planner.set_hardware("b", machines::with({{"hfi1_0", 0, false}, {"mlx5_0", 1}}));
    planner.set_hardware("c", machines::with({{"mlx5_0", 0, false}, {"hfi1_0", 1, false}}));
    check_plans(planner, {{"--host=a,b,c --map-by=dist", "a:8-9 b:8-9 c:8-9"}});
}

TEST(Mapping, WorksWithSrunsOwnOptions) {
    check_plans(planner, {
                             {"-N2 -n3 --bind-to=core", "a:0-1 a:2-3 b:0-1"},
                             {"-N2 -n3 --host=c:4,a:4", "c c a"},
                             {"-x a,elsewhere --ntasks-per-node=1 --bind-to=none", "b c d"},
                             {"-w c,d -n 3 --map-by=node --bind-to=none", "c d c"},
                             {"-n2 -c4 --bind-to=core", "a:0-3 a:4-7"},
                             {"-n2 -c4 --map-by=package", "a:0-3 a:8-11"},
                             {"-c8 --host=b:*", "b b"},
                             {"-O -n3 --host=a:1,b:1", "a a b"},
                             {"-m cyclic --host=a:2,b:2", "a b a b"},
                             {"--cpu-bind=cores -n2 --map-by=node", "a b"},
                             {"--cpu-bind=cores -n2 --map-by=:OVERSUBSCRIBE", "a a"},
                         });
    for (AllocatedNode& node : planner.allocation.nodes)
        node.tasks = 1;
    check_plans(
        planner,
        {{"--bind-to=none", "a b c d"}, {"--bind-to=none -n 6", "a a b b c d"}, {"--host=b:3", "b b b"}});
}

TEST(Mapping, ContradictionsNameBothOptions) {
    check_refusals(planner,
                   {
                       {"-N3 --host=a,b", "-N 3 and the 2 nodes of --host contradict"},
                       {"-N1 --host=a,b", "-N 1 and the 2 nodes of --host contradict"},
                       {"-N2 -n1 --bind-to=core", "-N 2 and the placement options"},
                       {"-x a --host=a", "which --exclude=a leaves out"},
                       {"-w a --host=b", "which --nodelist=a leaves out"},
                       {"-n9 --map-by=ppr:1:package", "-n 9 and --map-by=ppr:1:package contradict"},
                       {"-n5 --ntasks-per-node=1 --bind-to=core", "-n 5 and --ntasks-per-node=1 contradict"},
                       {"--ntasks-per-node=3 --map-by=ppr:2:node",
                        "--ntasks-per-node=3 and --map-by=ppr:2:node contradict"},
                       {"-c2 --map-by=slot:PE=4", "-c 2 and --map-by=slot:PE=4 contradict"},
                       {"-m block --map-by=node", "--distribution=block and --map-by=node contradict"},
                       {"--cpu-bind=cores --bind-to=core", "--cpu-bind=cores and --bind-to=core contradict"},
                       {"--map-by=slot:PE=2 --bind-to=package", "contradicts --bind-to=package"},
                       {"--ntasks-per-socket=1 --bind-to=core", "write --map-by=ppr:N:package"},
                       {"--relative=1 --host=a", "--relative and Muster's placement options"},
                       {"-m arbitrary -w a,b --map-by=node", "--distribution=arbitrary and --map-by=node"},
                       {"-m arbitrary -w a,b --host=a", "--distribution=arbitrary and a list of hosts"},
                   });
}

TEST(Mapping, BadPoliciesAreRefusedWithTheirCause) {
    check_refusals(
        planner,
        {
            {"--map-by=sock3t",
             R"(--map-by: "sock3t": the policy "sock3t" is unknown; write one of package, numa,)"},
            {"--map-by=n", "ambiguous; write one of numa, node"},
            {"--map-by=core:fast", R"(the qualifier "fast" is unknown)"},
            {"--map-by=core:", R"(the qualifier "" is unknown)"},
            {"--map-by=slot:PE", "PE needs a value"},
            {"--map-by=slot:PE=0", "the PE count"},
            {"--map-by=slot:SPAN=1", "takes no value"},
            {"--map-by=core:PE=2", "write slot:PE=2"},
            {"--map-by=ppr:2", "ppr needs a count and an object"},
            {"--map-by=ppr:x:node", "the ppr count"},
            {"--map-by=seq", "needs a list"},
            {"--map-by=seq --host=a,b -n 3", "an entry for each of 3 ranks"},
            {"--map-by=seq --host=a --rank-by=node", "already fixes the ranks"},
            {"--map-by=slot --rank-by=fill", "needs objects to rank"},
            {"--map-by=numa --rank-by=socket", "no clear meaning"},
            {"--bind-to=board", R"(the object "board" is unknown)"},
            {"--cpu-set=3-1", "rising range"},
            {"--cpu-set=8", "node a: --cpu-set=8 leaves no CPU; the step has 8 cores"},
            {"--host=a:9 --bind-to=core", "node a: binding 9 ranks to 1 core each would overload it"},
            {"--map-by=numa:PE=3", "overload"},
            {"--host=a:3 --map-by=ppr:2:package", "too few slots for the 4 ranks of --map-by=ppr:2:package"},
            {"-n 33 --map-by=core", "the allocation has room for 32 on 4 nodes"},
        });
}

TEST(Mapping, ProbesOnlyWhenTheHardwareMatters) {
    planner.allocation.matches_hardware = true;
    for (const char* options :
         {"--host=a:2", "--bind-to=core", "--map-by=package --bind-to=numa", "--map-by=ppr:2:node"})
        planner.place(options);
    CHECK_EQUAL(0, planner.probes);
    for (const char* options :
         {"--map-by=ppr:1:package", "--map-by=numa:SPAN", "--map-by=slot:PE=2", "--cpu-set=1"})
        planner.place(options);
    CHECK_EQUAL(4, planner.probes);
}

TEST(Mapping, ARegularPlanOfAnySizeIsSmall) {
    planner.set_nodes("n[1-10000]");
    for (const char* options : {"--map-by=package --bind-to=core", "--map-by=node", "--map-by=numa:SPAN"}) {
        const Placement placement = planner.place(options);
        CHECK_EQUAL(80000, placement.layout.ranks.size());
        CHECK(encode(placement).size() < 200);
    }
}

TEST(Mapping, RandomRequestsKeepTheirPromises) {
    planner.set_hardware("b", Topology::synthetic("package:3 l3:1 [numa] core:2 pu:1"));
    planner.set_hardware("c", Topology::synthetic(Planner::usual_processors), "2-11");
    std::mt19937 random(7);
    const auto any = [&](std::initializer_list<const char*> words) {
        return std::string(words.begin()[random() % words.size()]);
    };
    unsigned placed = 0;
    for (int round = 0; round < 1500; ++round) {
        std::map<std::string, unsigned> slots;
        std::string hosts;
        for (unsigned entries = 1 + random() % 4; entries > 0; --entries) {
            const std::string node = any({"a", "b", "c", "d"});
            const unsigned count = 1 + random() % 4;
            slots[node] += count;
            hosts += formatted(",{}:{}", node, count);
        }
        const unsigned size = 1 + random() % 8;
        const std::string mapping =
            formatted("--host={} -n {} --bind-to={} --map-by={}{}", hosts, size, any({"core", "hwthread"}),
                      any({"slot", "node", "package", "numa", "l3cache", "ppr:2:package"}),
                      any({"", ":SPAN", ":PE=2"}));
        std::string plain;
        std::string reranked;
        const std::string error = error_of([&] { plain = planner.plan(mapping + " --rank-by=slot"); });
        if (plain.empty()) {
            CHECK_TEXT(error.find("slots") != std::string::npos ||
                           error.find("overload") != std::string::npos ||
                           error.find("contradict") != std::string::npos,
                       error.c_str());
            continue;
        }
        ++placed;
        const bool has_objects =
            mapping.find("=slot") == std::string::npos && mapping.find("=node") == std::string::npos;
        reranked =
            planner.plan(mapping + " --rank-by=" + (has_objects ? any({"node", "fill", "span"}) : "node"));
        const auto ranks = split(plain, ' ');
        const auto others = split(reranked, ' ');
        CHECK_EQUAL_TEXT(size, ranks.size(), mapping.c_str());
        CHECK_TEXT(std::is_permutation(ranks.begin(), ranks.end(), others.begin(), others.end()),
                   mapping.c_str());
        std::map<std::string, CpuSet> used;
        for (const std::string_view rank : ranks) {
            const std::string node(rank.substr(0, 1));
            const CpuSet mask = CpuSet::parse(rank.substr(2));
            CHECK_TEXT(slots[node]-- > 0, mapping.c_str());
            CHECK_TEXT(!mask.empty() && !used[node].intersects(mask), mapping.c_str());
            CHECK_TEXT(planner.source()({node}).front()->granted.includes(mask), mapping.c_str());
            used[node] |= mask;
        }
    }
    CHECK(placed > 500);
}
