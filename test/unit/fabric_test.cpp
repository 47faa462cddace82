#include "check.hpp"
#include "machines.hpp"

#include <muster/base/text.hpp>
#include <muster/hardware/inventory.hpp>
#include <muster/placement/device_choice.hpp>
#include <muster/step/fabric_key.hpp>
#include <muster/step/task_variables.hpp>

#include <set>

using namespace muster;
using machines::Adapter;

namespace {

std::vector<DeviceChoice> choices_for(const Topology& topology, const std::string& masks) {
    std::vector<CpuSet> sets;
    for (const std::string_view mask : split(masks, '|'))
        sets.push_back(CpuSet::parse(mask));
    return choose_devices(topology, fabric_devices(topology), sets);
}

/// The device of each task, for masks such as "0-1|2-3".
std::string chosen(const Topology& topology, const std::string& masks) {
    std::vector<std::string> names;
    for (const DeviceChoice& choice : choices_for(topology, masks))
        names.push_back(choice.device ? fabric_devices(topology)[*choice.device].name : "-");
    return join(names, " ");
}

/// The whole environment of a task that starts with `environment`.
std::string variables(const std::vector<Adapter>& adapters, const std::string& mask,
                      Environment environment = {}) {
    const Topology topology = machines::with(adapters);
    const DeviceVariables changes =
        device_variables(fabric_devices(topology), choices_for(topology, mask)[0],
                         [&](const std::string& name) { return lookup(environment, name); });
    std::erase_if(environment, [](const auto& variable) { return variable.first.starts_with("MUSTER_"); });
    for (const std::string& name : changes.unset)
        environment.erase(name);
    for (const auto& [name, value] : changes.set)
        environment[name] = value;
    return join(environment_entries(environment), " ");
}

/// Such as "0,2 | 1 hfi1_0 is missing".
std::string grouping(const std::vector<Topology>& nodes) {
    Inventory inventory;
    std::map<std::string, std::size_t> kinds;
    for (const Topology& topology : nodes) {
        const auto [kind, is_new] = kinds.emplace(topology.signature(), kinds.size());
        if (is_new) inventory.kinds.push_back(topology);
        inventory.nodes.push_back({"", kind->second, topology.physical_memory(), fabric_devices(topology)});
    }
    std::vector<std::string> groups;
    for (const NodeGroup& group : group_nodes(inventory)) {
        std::string text;
        for (const std::size_t member : group.members)
            text += (text.empty() ? "" : ",") + std::to_string(member);
        groups.push_back(group.oddities.empty() ? text : text + " " + join(group.oddities, "; "));
    }
    return join(groups, " | ");
}

} // namespace

TEST_GROUP(FabricKey){};

TEST(FabricKey, HasEachReadersForm) {
    const Environment expected = {
        {"OMPI_MCA_orte_precondition_transports", "0001020304050607-08090a0b0c0d0e0f"},
        {"PMIX_MCA_opa_precondition_transports", "0001020304050607-08090a0b0c0d0e0f"},
        {"FI_PSM2_UUID", "00010203-0405-0607-0809-0a0b0c0d0e0f"},
        {"FI_PSM3_UUID", "00010203-0405-0607-0809-0a0b0c0d0e0f"},
        {"FI_OPX_UUID", "000102030405060708090a0b0c0d0e0f"},
    };
    CHECK(expected == key_variables({0x0001020304050607, 0x08090a0b0c0d0e0f}));
}

TEST(FabricKey, IsDrawnAfreshInEveryWord) {
    std::set<std::uint64_t> words;
    for (int draw = 0; draw < 8; ++draw) {
        const FabricKey key = draw_fabric_key();
        words.insert({key.high >> 32, key.high & UINT32_MAX, key.low >> 32, key.low & UINT32_MAX});
    }
    CHECK(words.size() >= 31 && !words.contains(0));
}

TEST(FabricKey, IsNeverForwarded) {
    const Environment environment = {{"HFI_UNIT", "1"},       {"PSM2_X", " a\n=b"}, {"PSM2_TRACEMASK", "1"},
                                     {"FI_PSM2_UUID", "old"}, {"MY_HFI_UNIT", "1"}, {"PATH", "/bin"}};
    const Environment expected = {{"HFI_UNIT", "1"}, {"PSM2_X", " a\n=b"}};
    CHECK(expected == forwarded_variables(environment, {.exclude = {"*TRACE*"}}));
}

TEST(FabricKey, NorIsWhatElseAnEnclosingStepHasSet) {
    const Environment environment = {
        {"HFI_UNIT", "1"}, {"MUSTER_FABRIC_UNIT", "1"}, {"SLURM_PROCID", "3"}, {"A", "b"}};
    CHECK((Environment{{"A", "b"}} == forwarded_variables(environment, {.forward = {"*"}})));
}

TEST_GROUP(FabricDevices){};

TEST(FabricDevices, AreListedOmniPathFirstWithTheirLocality) {
    const auto devices = fabric_devices(machines::with({{"bnxt_re0"}, {"hfi1_10"}, {"hfi1_2", 1}}));
    CHECK_EQUAL(3, devices.size());
    CHECK_TEXT_EQUAL("hfi1_2 hfi1_10 bnxt_re0",
                     join({devices[0].name, devices[1].name, devices[2].name}, " "));
    CHECK_TEXT_EQUAL("8-15", devices[0].cpus);
    CHECK(devices[0].numa_nodes == std::vector<unsigned>{1});
    CHECK_TEXT_EQUAL("0000:03:00.0", devices[0].pci_address);
    CHECK_TEXT_EQUAL("fab://0011:7501:0001:0003::0011:7501:0001:0000", device_uuid(devices[0]));
}

TEST(FabricDevices, TakeTheirStateFromTheKernel) {
    const machines::Scratch kernel;
    kernel.write("hfi1_0/ports/1/state", "1: DOWN\n");
    kernel.write("hfi1_1/ports/1/state", "4: ACTIVE\n");
    kernel.write("hfi1_1/ports/1/lid", "0x2a\n");
    kernel.write("hfi1_1/node_guid", "0011:7501:aaaa:bbbb\n");
    const auto devices =
        current_fabric_devices(machines::with({{"hfi1_0"}, {"hfi1_1", 1, false}, {"hfi1_2"}}), kernel.path());
    CHECK(!is_active(devices[0]) && is_active(devices[1]) && is_active(devices[2]));
    CHECK_TEXT_EQUAL("0x2a", devices[1].attributes.at("Port1LID"));
    CHECK_TEXT_EQUAL("0011:7501:aaaa:bbbb", devices[1].attributes.at("NodeGUID"));
}

TEST(FabricDevices, TheNearestActiveOneIsChosen) {
    const auto check = [](const std::vector<Adapter>& adapters, const char* masks, const char* expected) {
        CHECK_TEXT_EQUAL(expected, chosen(machines::with(adapters), masks));
    };
    check({}, "0|8", "- -");
    check({{"hfi1_0", 0, false}}, "0|8", "- -");
    check({{"hfi1_0", 1}, {"hfi1_1", 0}}, "0|2-3|8|6-15", "hfi1_1 hfi1_1 hfi1_0 hfi1_0");
    check({{"hfi1_0", 0, false}, {"hfi1_1", 1}}, "0|8", "hfi1_1 hfi1_1");
    check({{"hfi1_0", 0}, {"mlx5_0", 1}}, "0|8", "hfi1_0 hfi1_0");
    check({{"hfi1_0", 0, false}, {"mlx5_0", 1}}, "0|8", "mlx5_0 mlx5_0");
}

TEST(FabricDevices, EquallyNearOnesAreSharedEvenly) {
    const Topology together = machines::with({{"hfi1_0"}, {"hfi1_1"}});
    CHECK_TEXT_EQUAL("hfi1_0 hfi1_1 hfi1_0 hfi1_1", chosen(together, "0|4|8|12"));
    CHECK_TEXT_EQUAL("hfi1_1", chosen(together, "2-3"));
    const Topology apart = machines::with({{"hfi1_0"}, {"hfi1_1", 1}});
    CHECK_TEXT_EQUAL("hfi1_0 hfi1_1 hfi1_0 hfi1_1", chosen(apart, "|0-15||"));
    CHECK_TEXT_EQUAL("hfi1_1 hfi1_0", chosen(apart, "0-15|0"));
}

TEST(FabricDevices, LatenciesTellRemotePackagesApart) {
    const Topology topology = machines::with_latencies({{"hfi1_0", 1}, {"hfi1_1", 2}});
    CHECK_TEXT_EQUAL("hfi1_1 hfi1_1 hfi1_0", chosen(topology, "0|1|2"));
    const DeviceDistance spanning = choices_for(topology, "1-2")[0].distances[0];
    CHECK(spanning.least < spanning.most);
}

TEST(FabricDevices, ProvidersAreToldOnlyWhereThereIsAChoice) {
    const std::vector<Adapter> two = {{"hfi1_0"}, {"hfi1_1", 1}};
    CHECK_TEXT_EQUAL("FI_OPX_HFI_SELECT=1 HFI_UNIT=1 MUSTER_FABRIC_DEVICE=hfi1_1 MUSTER_FABRIC_UNIT=1",
                     variables(two, "8"));
    CHECK_TEXT_EQUAL("MUSTER_FABRIC_DEVICE=hfi1_0", variables(two, "0-15"));
    CHECK_TEXT_EQUAL("MUSTER_FABRIC_DEVICE=hfi1_0", variables({{"hfi1_0"}}, "8"));
    CHECK_TEXT_EQUAL("MUSTER_FABRIC_DEVICE=mlx5_1", variables({{"mlx5_0"}, {"mlx5_1", 1}}, "8"));
}

TEST(FabricDevices, AUsersChoiceStandsAndAnEnclosingStepsDoesNot) {
    const std::vector<Adapter> two = {{"hfi1_0"}, {"hfi1_1", 1}};
    CHECK_TEXT_EQUAL("HFI_UNIT=0 MUSTER_FABRIC_DEVICE=hfi1_1", variables(two, "8", {{"HFI_UNIT", "0"}}));
    CHECK_TEXT_EQUAL("MUSTER_FABRIC_DEVICE=hfi1_1 PSM2_MULTIRAIL=1",
                     variables(two, "8", {{"PSM2_MULTIRAIL", "1"}}));
    const Environment enclosing = {{"HFI_UNIT", "0"},
                                   {"FI_OPX_HFI_SELECT", "0"},
                                   {"MUSTER_FABRIC_UNIT", "0"},
                                   {"MUSTER_FABRIC_DEVICE", "hfi1_0"}};
    CHECK_TEXT_EQUAL(variables(two, "8"), variables(two, "8", enclosing));
    CHECK_TEXT_EQUAL("", variables({}, "8", enclosing));
}

TEST_GROUP(Inventory){};

TEST(Inventory, PointsOutTheOddNodes) {
    const Topology usual = machines::with({{"hfi1_0"}});
    const Topology down = machines::with({{"hfi1_0", 0, false}});
    const auto changed = [](const char* from, const char* to) {
        return machines::with({{"hfi1_0"}}, machines::replaced(machines::two_packages, from, to));
    };
    CHECK_TEXT_EQUAL("0,1,2",
                     grouping({usual, changed("64000", "63900"), machines::with({{"hfi1_0", 0, true, 9}})}));
    CHECK_TEXT_EQUAL("1,3 | 0 hfi1_0 is missing | 2 hfi1_0 port 1 is down",
                     grouping({machines::with({}), usual, down, usual}));
    CHECK_TEXT_EQUAL("1 | 0 fewer cores: 6 instead of 8", grouping({changed("core:4", "core:3"), usual}));
    CHECK_TEXT_EQUAL("1 | 0 less memory: 59.6 GiB instead of 119.2 GiB",
                     grouping({changed("64000", "32000"), usual}));
    CHECK_TEXT_EQUAL("0 | 1 the number of hardware threads: 8 instead of 16",
                     grouping({usual, changed("pu:2", "pu:1")}));
    CHECK_TEXT_EQUAL("0,1 hfi1_0 port 1 is down | 2 hfi1_0 port 1 is active", grouping({down, down, usual}));
}
