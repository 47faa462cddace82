#include "planning.hpp"

#include <muster/step/hostlist.hpp>

using namespace muster;

TEST_GROUP(Hosts) {
    Planner planner;
};

TEST(Hosts, ListsSelectInTheOrderWritten) {
    check_plans(planner, {
                             {"--host=c,a", "c a"},
                             {"--host=a,b,a", "a a b"},
                             {"--host=a:2,b,a:1", "a a a b"},
                             {"--host=,a,,b,", "a b"},
                             {"--host=b:*", "b b b b b b b b"},
                             {"--host=a*2,alice@b", "a a b"},
                             {"--host=+n3,+N1:2", "d b b"},
                             {"--host=+e", "a b c d"},
                             {"--host=+E:2,a", "b c a"},
                             {"--host=+e:1,^a,+e", "b c d"},
                             {"--host=^b,^+n3", "a c"},
                             {"--host=a:2,b,c,^b", "a a c"},
                             {"--host=a:4,b:4 -n 5", "a a a a b"},
                             {"--host=a,b,c -n 2", "a b"},
                             {"--host=a,b,a --map-by=seq --bind-to=none", "a b a"},
                         });
    planner.set_nodes("n[08-11]");
    check_plans(planner, {{"--host=n[11,08-09]:2,^n[08]", "n11 n11 n09 n09"}});
}

TEST(Hosts, AListWithoutCountsIsAFilterForMoreRanks) {
    planner.allocation.nodes[0] = {"a", 2, 2};
    check_plans(planner, {
                             {"--host=c,b -n 5", "c c c b b"},
                             {"--host=c,c,b -n 4", "c c b b"},
                             {"--host=a,b -n 7", "a a b b b b b"},
                             {"--host=^a,^b -n 4", "c c d d"},
                             {"--host=b,c --ntasks-per-node=2", "b b c c"},
                         });
    check_refusals(planner,
                   {
                       {"--host=a,b -n 11", "too few slots for 11 ranks: --host has room for 10 on 2 nodes"},
                       {"--host=a:1,b -n 3", "too few slots for 3 ranks: --host has room for 2"},
                   });
}

TEST(Hosts, EmptyNodesRunNoStep) {
    planner.allocation.is_busy = [](NodeIndex node) { return number(node) % 2 == 0; };
    check_plans(planner, {{"--host=+e", "b d"}, {"--host=a,+e:1", "a b"}, {"--host=+e:3", "b d a"}});
    // A step that overlaps others would not wait for a busy node.
    check_refusals(
        planner, {{"--overlap --host=+e:3", R"("+e:3" needs 3 empty nodes, but the allocation has 2 (b,d))"},
                  {"--host=b,d,+e", "the allocation has none"}});
}

TEST(Hosts, ANodeWithoutSlotsIsLeftOut) {
    check_plans(planner, {{"--host=a:0,b:2", "b b"},
                          {"--hostfile={}", "b", "a slots=0\nb slots=1\n"},
                          {"--hostfile={}", "b", "a:0\nb:1\n"}});
}

TEST(Hosts, AFileMayHaveMoreSlotsThanTheJob) {
    for (AllocatedNode& node : planner.allocation.nodes)
        node.cpus = node.cores = 2;
    check_plans(planner,
                {{"--hostfile={} -n2", "b b", "b slots=8\n"}, {"--hostfile={}", "b b a a", "b:8\na:8\n"}});
    check_refusals(planner, {{"--hostfile={} -n3", "too few slots", "b slots=8\n"},
                             {"--hostfile={} --map-by=seq", "too few slots", "b\nb\nb\n"},
                             {"--hostfile=/dev/zero", "/dev/zero"}});
}

TEST(Hosts, NamesMatchExactlyOrUniquely) {
    planner.set_nodes("ab,AB,x.one.test,x.two.test,y.one.test,z");
    planner.allocation.other_names = [](NodeIndex node) {
        return number(node) == 5 ? std::vector<std::string>{"host5.site", "10.0.0.5"}
                                 : std::vector<std::string>{};
    };
    planner.allocation.local_name = [](const std::string& name) {
        return name == "localhost" || name == "::1" ? "host5" : "";
    };
    check_plans(planner, {
                             {"--host=AB,ab", "AB ab"},
                             {"--host=Y,X.two.test", "y.one.test x.two.test"},
                             {"--host=Z,z.any.test,host5,10.0.0.5,localhost,::1", "z z z z z z"},
                             {"--map-by=node:NOLOCAL --bind-to=none -n 6 -x ab,AB",
                              "x.one.test x.two.test y.one.test x.one.test x.two.test y.one.test"},
                         });
    check_refusals(planner, {
                                {"--host=Ab", R"("Ab" is ambiguous; write one of ab,AB)"},
                                {"--host=x", "ambiguous"},
                                {"--host=y.two.test", "outside the allocation"},
                                {"--host=10.0.0.6", "outside the allocation"},
                            });
}

TEST(Hosts, BadListsAreRefusedWithTheirCause) {
    check_refusals(
        planner,
        {
            {"--host=a,z", R"(--host: "z" is outside the allocation, which has a,b,c,d)"},
            {"--host=^z", R"("^z" names z, which is outside the allocation)"},
            {"--host=+n9", R"(--host: "+n9" is outside the allocation, which has 4 nodes (+n0 to +n3))"},
            {"--host=+n1x", R"("+n1x": a relative entry is +nINDEX)"},
            {"--host=+n-1", "a relative entry"},
            {"--host=+e:0", "the node count"},
            {"--host=a:x", R"("a:x": the slot count "x" is not a number from 1)"},
            {"--host=a:0", "every node is excluded or has no slot"},
            {"--host=a:", "the slot count"},
            {"--host=a:99999999999", "the slot count"},
            {"--host=:2", "a host name has"},
            {"--host=a;b", "a host name has"},
            {"--host=a:17", R"("a:17" gives a 17 slots, but only 16 are allocated)"},
            {"--host=a:9,a:9", "gives a 18 slots"},
            {"--host=^a:2", "only whole nodes"},
            {"--host=a,^a", "every node is excluded"},
            {"--host=,", "the list is empty"},
            {"--host=n[1-", "unmatched bracket"},
            {"--host=n[1-99999999999]", "limit of 1048576 nodes"},
            {"--host=a:16777216,b -O", "past the limit of 16777216"},
            {"--host=a:70000 -O", "at most 65533"},
        });
}

TEST(Hosts, FilesOfEveryLauncher) {
    check_plans(planner,
                {
                    {"--hostfile={}", "b b a", "b slots=2\nalice@a slots=1 max_slots=4 port=22\n"},
                    {"--hostfile={}", "a b b b b b b b b", "a slots=1\nb\n"},
                    {"--hostfile={} -n 9", "b b b b b b b b a", "b\na\n"},
                    {"--hostfile={}", "a a a", "a cpu=2\na\n"},
                    {"--hostfile={}", "a a b", "a max-slots=2\nb slots_max=1\n"},
                    {"--hostfile={}", "d d a", "+n3 slots=2\n+e slots=1\n^b\n^+n2\n"},
                    {"--hostfile={}", "a a b", "a:2 user=alice\nb\n"},
                    {"--hostfile={}", "a a b c", "a*2\nb,c\n"},
                    {"--hostfile={}", "b b a", "b\nb\na\n"},
                    {"--hostfile={} --map-by=seq --bind-to=none", "b a b", "b\na\nb\n"},
                    {"--map-by=seq:file={} --bind-to=none", "c a", "c\na\n"},
                    {"--hostfile={} --host=b:3,a", "b b b a", "a slots=2\nb slots=2\nc slots=2\n"},
                    {"--hostfile={} --host=^a -n 4", "b b b c", "a slots=2\nb slots=3\nc slots=1\n"},
                    {"--hostfile={} --host=b,a -n 4", "b b b a", "a slots=1\nb slots=3\nc slots=1\n"},
                    {"--hostfile={} -O -n 7", "a a a b b b b", "a slots=2 max_slots=3\nb slots=1\n"},
                });
}

TEST(Hosts, FilesAsPeopleSaveThem) {
    for (const char* contents :
         {"a slots=2\r\nb slots=1\r\n", "a slots=2\rb slots=1\r", "\uFEFFa slots=2\nb slots=1",
          "\n\t a\tslots = 2 \n\n b SLOTS= 1\n", "# title\na slots=2 # two\n/* c\nd */ b Slots =1 // one",
          "a : 2\nb: 1\n", "A:2, B,\n"})
        CHECK_TEXT_EQUAL("a a b", planner.plan("--hostfile={}", contents));
}

TEST(Hosts, BadFilesAreRefusedWithTheirLine) {
    check_refusals(
        planner,
        {
            {"--hostfile={}", R"(:3: "z" is outside the allocation)", "a\n\nz\n"},
            {"--hostfile={}", R"(:2: "slotz=2" is unknown; a line is HOST [slots=N])", "a\r\nb slotz=2\r\n"},
            {"--hostfile={}", R"(:1: "4" is unknown)", "a 4\n"},
            {"--hostfile={}", R"(:1: the slot count "-1")", "a slots=-1\n"},
            {"--hostfile={}", "a second count", "a:2 slots=2\n"},
            {"--hostfile={}", R"(:2: "a" sets the slots of a, which is already listed)",
             "a slots=1\na slots=2\n"},
            {"--hostfile={}", "more than its max_slots=2", "a slots=3 max_slots=2\n"},
            {"--hostfile={} -O -n 4", "max_slots holds", "a slots=1 max_slots=3\n"},
            {"--hostfile={}", "names no host", "# nothing\n"},
            {"--hostfile={}", ":2: the comment that /* opens is never closed", "a\n/* b\nc\n"},
            {"--hostfile={}", R"("a\xc2\xa0slots=2")", "a\xC2\xA0slots=2\n"},
            {"--hostfile={} --host=b", R"("b" asks for b, which --hostfile=)", "a\n"},
            {"--hostfile=/no/such/file", "/no/such/file"},
        });
    CHECK_ERROR("not UTF-8", planner.plan("--hostfile={}", std::string("\xFF\xFE"
                                                                       "a\0",
                                                                       4)));
}

TEST(Hosts, RankFilesFixNodesAndCpus) {
    check_plans(planner,
                {
                    {"--rankfile={}", "b:0-1,4-5 a:8-11 b:8-15 d:2-3,8-9",
                     "rank 3=+n3 slot=0:1;1:0\nrank 0=b slot=0,2\nrank 1=a slot=1:0-1\nrank 2=b slot=S1\n"},
                    {"--rankfile={}", "a:0-7 a:0-7 b",
                     "\xEF\xBB\xBFRANK 0 = a Slot = 0:*\r\n\r\nrank\t1=a slots=0:* # shared\r\nrank 2=b"},
                    {"--rankfile={} -n 1 --map-by=:HWTCPUS", "a:1-2", "rank 0=a slot=1-2\nrank 1=a slot=3\n"},
                    {"--map-by=rankfile:file={} --bind-to=:overload-allowed", "a:0-1 a:0-1",
                     "rank 0=a slot=0\nrank 1=a slot=0\n"},
                });
    check_refusals(
        planner,
        {
            {"--rankfile={}", ":3: rank 1 is a duplicate of line 2", "rank 0=a\nrank 1=a\nrank 1=b\n"},
            {"--rankfile={}", ":2: rank 2 is here, but rank 1 is missing", "rank 0=a\nrank 2=a\n"},
            {"--rankfile={} -n 2", "rank 1 is missing", "rank 0=a\n"},
            {"--rankfile={}", "is not a number from 0 to 16777215", "rank 99999999=a\n"},
            {"--rankfile={}", R"(:1: "z" is outside)", "rank 0=z slot=0\n"},
            {"--rankfile={}", "is not one node", "rank 0=a:2 slot=0\n"},
            {"--rankfile={}", R"("core=0" is unknown)", "rank 0=a core=0\n"},
            {"--rankfile={}", "separate packages with ';'", "rank 0=a slot=0:1,1:0-1\n"},
            {"--rankfile={}", "node a: the rank file's slot=8 names core 8, but the step has only 0-7",
             "rank 0=a slot=8\n"},
            {"--rankfile={}", "names package 2", "rank 0=a slot=2:0\n"},
            {"--rankfile={}", "would overload it", "rank 0=a slot=0\nrank 1=a slot=0\n"},
            {"--rankfile={} --host=b", "is not among the nodes of --host", "rank 0=a\n"},
            {"--rankfile={} --map-by=core", "--rankfile and --map-by=core contradict", "rank 0=a\n"},
            {"--rankfile={} --bind-to=none", "contradicts --bind-to=none", "rank 0=a\n"},
        });
}

TEST(Hosts, WithoutAJobOnlyPlainNamesAreRequested) {
    const auto requested = [&](const char* options) {
        return fold_hostlist(requested_nodes(planner.request(options), planner.allocation));
    };
    CHECK_TEXT_EQUAL("a,c", requested("--host=c:2,b,a,^b"));
    CHECK_TEXT_EQUAL("", requested("--map-by=ppr:1:package"));
    CHECK_ERROR(R"("+n0" is relative to an allocation, and there is none)", requested("--host=a,+n0"));
    CHECK_ERROR("use srun's -x", requested("--host=^a"));
}

TEST(Hosts, SlurmsCountsExpand) {
    CHECK((std::vector<std::uint32_t>{16, 16, 8} == expand_counts("16(x2),8")));
    for (const char* text : {"", "4(x", "4(x)", "a", "4(x99999999)"})
        CHECK(expand_counts(text).empty());
}
