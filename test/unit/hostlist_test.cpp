#include "check.hpp"

#include <muster/base/text.hpp>
#include <muster/step/hostlist.hpp>

#include <random>

using namespace muster;

TEST_GROUP(Hostlist){};

TEST(Hostlist, ExpandsInTheOrderWritten) {
    const std::pair<const char*, const char*> cases[] = {
        {"", ""},
        {"b,a,,b", "b a b"},
        {"n[3,1-2] login", "n3 n1 n2 login"},
        {"n[08-11]", "n08 n09 n10 n11"},
        {"n[9-10]", "n9 n10"},
        {"r[1-2]n[1,3]-ib", "r1n1-ib r1n3-ib r2n1-ib r2n3-ib"},
        {"[1-2]", "1 2"},
    };
    for (const auto& [list, names] : cases)
        CHECK_TEXT_EQUAL(names, join(expand_hostlist(list), " "));
}

TEST(Hostlist, RefusesWhatIsMalformedOrTooLarge) {
    for (const char* list : {"n[1-2", "n1-2]", "n[1]]"})
        CHECK_ERROR("unmatched bracket", expand_hostlist(list));
    for (const char* list :
         {"n[]", "n[2-1]", "n[a-b]", "n[1-2-3]", "n[1,]", "n[[1]", "n[0-18446744073709551615]"})
        CHECK_ERROR("bad range", expand_hostlist(list));
    for (const char* list : {"n[0-999999999999]", "a[1-9999]b[1-9999]", "a[1-600000],b[1-600000]"})
        CHECK_ERROR("limit of 1048576 nodes", expand_hostlist(list));
    CHECK_ERROR("too long", expand_hostlist(std::string(300, 'n') + "[1-9]"));
}

TEST(Hostlist, FoldsWithoutReordering) {
    for (const char* list : {"", "a", "n1", "n[1-100000]", "n[3,1-2],login,n7", "n[08-11,9-10]", "n,n[1,1]"})
        CHECK_TEXT_EQUAL(list, fold_hostlist(expand_hostlist(list)));
}

TEST(Hostlist, ExpandsWhatItFolds) {
    std::mt19937 random(1);
    const char* stems[] = {"n", "n0", "n00", "r1n", "", "n99999999999999999"};
    for (int round = 0; round < 500; ++round) {
        std::vector<std::string> names;
        for (unsigned count = random() % 12, value = 7; count > 0; --count, value += random() % 2)
            names.push_back(stems[random() % 3 == 0 ? random() % 6 : 1] + std::to_string(value));
        CHECK(names == expand_hostlist(fold_hostlist(names)));
    }
}
