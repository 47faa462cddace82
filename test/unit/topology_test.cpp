#include "check.hpp"
#include "machines.hpp"

#include <muster/hardware/node_topology.hpp>

#include <array>

using namespace muster;
using machines::replaced;

namespace {

std::string difference(const Topology& first, const Topology& second) {
    const auto found = first_difference(first, second);
    return found ? formatted("{}: {} / {}", found->subject, found->first, found->second) : "same";
}

std::string with_support(const std::string& xml) {
    return replaced(xml, "</topology>", R"(<support name="cpubind.set_proc_cpubind"/></topology>)");
}

} // namespace

TEST_GROUP(CpuSet){};

TEST(CpuSet, ReadsAndWritesLists) {
    CHECK_TEXT_EQUAL("0-2,8,10,1000", CpuSet::parse("1000,2,0-1,8,010").text());
    CHECK(CpuSet::parse("").empty());
    for (const char* bad : {"1-", "-1", "3-1", "1-2-3", "x", "0x3", "65536", "0-4294967295"})
        CHECK_ERROR(formatted("\"{}\" is not a CPU", bad), CpuSet::parse(formatted("0,{}", bad)));
}

TEST(CpuSet, IsAValue) {
    const CpuSet low = CpuSet::parse("0-3");
    const CpuSet high = CpuSet::parse("2-5");
    CHECK_TEXT_EQUAL("0-5", (low | high).text());
    CHECK_TEXT_EQUAL("2-3", (low & high).text());
    CHECK_TEXT_EQUAL("0-1", (low - high).text());
    CHECK(low.intersects(high) && !low.includes(high) && low.includes(low & high) && low < high);
    CHECK((low.expand() == std::vector<unsigned>{0, 1, 2, 3}));
}

TEST(CpuSet, MovesThroughTheKernel) {
    const CpuSet before = affinity_of(0);
    CpuSet last;
    last.add(before.expand().back());
    set_affinity(0, last);
    const CpuSet during = affinity_of(0);
    set_affinity(0, before);
    CHECK(during == last);
    CHECK_ERROR("cannot bind to CPUs 65000", set_affinity(0, CpuSet::parse("65000")));
}

TEST_GROUP(Topology){};

TEST(Topology, SurvivesPackingWithDevicesAndSupport) {
    for (const Topology& original :
         {Topology::discover(), Topology::unpack(with_support(machines::xml({{"hfi1_0"}})))}) {
        const Topology copy = Topology::unpack(original.pack());
        CHECK_TEXT_EQUAL(original.signature(), copy.signature());
        CHECK_TEXT_EQUAL(tree_text(original), tree_text(copy));
        STRCMP_CONTAINS("set_proc_cpubind", tree_text(copy).c_str());
    }
}

TEST(Topology, LikeNodesAreTheSame) {
    const Topology one = machines::with({{"hfi1_0"}});
    std::string other = machines::xml({{.name = "hfi1_0", .active = false, .identity = 77}});
    other = replaced(other, "64000000000", "63800000000");
    other = replaced(other, R"(<info name="Backend")",
                     R"(<info name="HostName" value="b"/><info name="Backend")");
    CHECK_TEXT_EQUAL("same", difference(one, Topology::unpack(other)));
    CHECK_TEXT_EQUAL(one.signature(), Topology::unpack(other).signature());
    CHECK(one.signature().starts_with("2N:2S:2L3:0L2:0L1:8C:16H:"));
}

TEST(Topology, NamesTheFirstRealDifference) {
    const std::string base = machines::xml({{"hfi1_0"}});
    const auto processors = [](const char* from, const char* to) {
        return machines::xml({{"hfi1_0"}}, replaced(machines::two_packages, from, to));
    };
    const std::array<std::pair<std::string, const char*>, 9> cases = {{
        {processors("core:4", "core:3"), "the number of cores: 8 / 6"},
        {processors("pu:2", "pu:1"), "the number of hardware threads: 16 / 8"},
        {processors("pu:2", "pu:2(indexes=2*8:1*2)"), "the CPUs of NUMANode L#0: 0-7 / 0-3,8-11"},
        {processors("l3:1", "l3:1(size=1048576)"), "the size of L3 L#0: 16 MiB / 1 MiB"},
        {machines::xml({}), "fabric device hfi1_0: 1 near CPUs 0-7 / absent"},
        {machines::xml({{"hfi1_0", 1}}), "fabric device hfi1_0: 1 near CPUs 0-7 / 1 near CPUs 8-15"},
        {machines::xml({{"hfi1_0"}, {"mlx5_0"}}), "fabric device mlx5_0: absent / 1 near CPUs 0-7"},
        {replaced(base, "8086:24f0", "8086:24f1"),
         "PCI device 8086:24f0 class 0208: 1 near CPUs 0-7 / absent"},
        {with_support(base), "binding support for set_proc_cpubind: no / yes"},
    }};
    const Topology usual = Topology::unpack(base);
    for (const auto& [xml, expected] : cases) {
        CHECK_TEXT_EQUAL(expected, difference(usual, Topology::unpack(xml)));
        CHECK(usual.signature() != Topology::unpack(xml).signature());
    }
    CHECK_TEXT_EQUAL("the memory of NUMANode L#0: 59.6 GiB / 44.7 GiB",
                     difference(usual, Topology::unpack(processors("64000", "48000"))));
}

TEST(Topology, RestrictsToTheCpusThatItHas) {
    const Topology whole = machines::with({{"hfi1_0", 1}});
    const Topology part = whole.restricted_to(CpuSet::parse("2-5,100-200"));
    CHECK_TEXT_EQUAL("2-5", part.cpus().text());
    CHECK_EQUAL(2, part.count(HWLOC_OBJ_CORE));
    STRCMP_CONTAINS("hfi1_0", tree_text(part).c_str());
    CHECK_TEXT_EQUAL("0-15", whole.cpus().text());
    CHECK_ERROR("none of the CPUs 16-17", whole.restricted_to(CpuSet::parse("16-17")));
}

TEST(Topology, KnowsThisMachine) {
    CHECK(Topology::unpack(Topology::discover().pack()).is_this_machine());
    CHECK(!Topology::synthetic("package:7 core:13 pu:1").is_this_machine());
}

TEST_GROUP(TopologyFile) {
    machines::Scratch scratch;
    std::string xml = machines::xml({{"hfi1_0"}});
};

TEST(TopologyFile, ReadsFilesAsEditorsSaveThem) {
    for (const std::string& text :
         {xml, "\xEF\xBB\xBF" + xml, replaced(xml, "\n", "\r\n"), xml + "\n\n", replaced(xml, "  ", "\t"),
          replaced(xml, "</topology>\n", "<!-- by hand --></topology>")})
        CHECK_TEXT_EQUAL(Topology::unpack(xml).signature(),
                         Topology::from_file(scratch.write("a.xml", text)).signature());
}

TEST(TopologyFile, NamesAFileThatItCannotUse) {
    std::vector<std::string> texts = {
        "",
        "hello",
        std::string(100, '\0'),
        "<?xml version=\"1.0\"?>\n<html></html>\n",
        "<topology version=\"2.0\"></topology>",
        replaced(xml, " complete_cpuset=", " other="),
        replaced(xml, R"(type="Machine")", R"(type="PCIDev")"),
        replaced(xml, R"(type="PU" os_index="3")", R"(type="PU" os_index="300")")};
    for (std::size_t size = 50; size < xml.size() - 20; size += xml.size() / 7)
        texts.push_back(xml.substr(0, size));
    for (const std::string& text : texts)
        CHECK_ERROR("bad.xml is not a whole hwloc XML topology",
                    Topology::from_file(scratch.write("bad.xml", text)));
    CHECK_ERROR("absent.xml: No such file", Topology::from_file(scratch.path() + "/absent.xml"));
    CHECK_ERROR("/dev/zero: it is larger than the limit", Topology::from_file("/dev/zero"));
}

TEST(TopologyFile, IsNamedAfterTheNode) {
    CHECK_TEXT_EQUAL("/etc/n1/n1.xml", topology_file("/etc/%n/%n.xml", "n1"));
}
