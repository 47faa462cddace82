#include "pmix/relay/entries.hpp"
#include "pmix/requests/value_store.hpp"

#include <set>

#include "check.hpp"

using namespace muster;
using namespace muster::shim::pmix;

namespace {

constexpr StepNumber step{0};
constexpr Rank owner{0};

std::string entries(const std::map<std::string, std::string>& values) {
    Writer out;
    for (const auto& [key, value] : values)
        out.text(key).bare_number(PMIX_DATA_TYPE, PMIX_STRING).bare_text(value);
    return out.take();
}

std::string shown(const ValueStore& store) {
    std::set<std::string> pairs;
    for (const Entry& entry : read_entries(store.find({step, owner}).value_or("")))
        pairs.insert(formatted("{}={} ", entry.key, entry.text().value()));
    std::string all;
    for (const std::string& pair : pairs)
        all += pair;
    return all;
}

} // namespace

TEST_GROUP(ValueStore) {
    int changes = 0;
    ValueStore near{step, {owner}, [](Rank /*rank*/) {}};
    ValueStore far{step, {Rank{1}}, [this](Rank /*rank*/) { ++changes; }};

    void commit(const std::map<std::string, std::string>& values) {
        near.commit(owner, entries(values), entries(values));
    }
    Payload collected() {
        std::string records;
        near.give(owner, records);
        return make_payload(records);
    }
    Payload of_empty_fence(bool of_whole_step = true) {
        std::string records;
        near.give_overwritten(owner, of_whole_step, records);
        near.absorb(make_payload(records), of_whole_step);
        return make_payload(records);
    }
};

TEST(ValueStore, KeepsScopesApartAndWhatEarlierProgramsHaveCommitted) {
    commit({{"a", "1"}, {"b", "1"}});
    near.commit(owner, entries({{"b", "near"}}), entries({{"c", "far"}}));
    const Payload records = collected();
    near.absorb(records);
    far.absorb(records);
    CHECK_TEXT_EQUAL("a=1 b=near ", shown(near));
    CHECK_TEXT_EQUAL("a=1 b=1 c=far ", shown(far));
    far.absorb(collected());
    CHECK_EQUAL(1, changes);
}

TEST(ValueStore, DropsOverwrittenKeysAtAnEmptyFenceAndNoOthers) {
    commit({{"a", "1"}, {"b", "1"}});
    far.absorb(collected());
    commit({{"a", "2"}, {"b", "1"}, {"c", "1"}});
    far.absorb(of_empty_fence());
    CHECK_TEXT_EQUAL("b=1 ", shown(far));
    far.absorb(collected());
    CHECK_TEXT_EQUAL("a=2 b=1 c=1 ", shown(far));
}

TEST(ValueStore, AddsNothingToAnEmptyFenceUnlessAnotherNodeMayBeOutOfDate) {
    commit({{"a", "1"}});
    commit({{"a", "2"}});
    CHECK_FALSE(of_empty_fence());
    collected();
    commit({{"a", "2"}, {"b", "1"}});
    CHECK_FALSE(of_empty_fence());
    commit({{"a", "3"}});
    CHECK(of_empty_fence(false) && of_empty_fence());
    CHECK_FALSE(of_empty_fence());
    CHECK(of_empty_fence(false) != nullptr);
}

TEST(ValueStore, IgnoresACopyThatAFenceHasOvertaken) {
    commit({{"a", "1"}});
    const Payload slow = collected();
    commit({{"a", "2"}});
    far.absorb(of_empty_fence());
    CHECK_FALSE(far.if_current(slow));
    far.absorb(slow);
    CHECK_TEXT_EQUAL("", shown(far));
}
