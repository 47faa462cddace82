#include "../../shim/tasks/cleanup_list.hpp"

#include <muster/base/descriptor.hpp>
#include <muster/base/text.hpp>

#include <fcntl.h>
#include <sys/socket.h>

#include <algorithm>
#include <filesystem>

#include "check.hpp"

using namespace muster;
namespace fs = std::filesystem;
using Clause = shim::Will::Clause;

TEST_GROUP(Will) {
    std::pair<Descriptor, Descriptor> sockets = socket_pair(SOCK_SEQPACKET);
    shim::Will will{sockets.first.get()};
    fs::path start = fs::current_path();
    fs::path top;

    void setup() override {
        std::string name = fs::temp_directory_path() / "will.XXXXXX";
        top = mkdtemp(name.data());
        fs::create_directories(top / "a/b");
        for (const char* file : {"f", "a/f", "a/b/f"})
            Descriptor(open((top / file).c_str(), O_CREAT | O_WRONLY, 0600));
    }

    void teardown() override {
        fs::current_path(start);
        fs::remove_all(top);
    }

    [[nodiscard]] std::string remains() const {
        std::vector<std::string> names;
        for (const auto& entry : fs::recursive_directory_iterator(top))
            names.push_back(entry.path().lexically_relative(top));
        std::sort(names.begin(), names.end());
        return join(names, " ");
    }
};

TEST(Will, RemovesFilesAndTheFilesOfADirectory) {
    will.add(Clause::file, top / "f");
    will.add(Clause::file, top / "never made");
    will.add(Clause::files_in, top / "a/");
    will.carry_out();
    CHECK_TEXT_EQUAL("a a/b a/b/f", remains());
}

TEST(Will, SparesWhatIsToBeKept) {
    will.add(Clause::tree, top / "a");
    will.add(Clause::keep, top / "a/f");
    will.add(Clause::keep_directory, top / "a/b");
    will.carry_out();
    CHECK_TEXT_EQUAL("a a/b a/f f", remains());
}

TEST(Will, FollowsNoLinkOutOfATree) {
    fs::create_directory(top / "session");
    fs::create_directory_symlink(top / "a", top / "session/link");
    will.add(Clause::tree, top / "session");
    will.carry_out();
    CHECK_TEXT_EQUAL("a a/b a/b/f a/f f", remains());
}

TEST(Will, GoesUpFromALinkAsTheKernelDoes) {
    fs::create_directory_symlink(top / "a/b", top / "link");
    CHECK(will.add(Clause::file, top / "link/../f"));
    will.carry_out();
    CHECK_TEXT_EQUAL("a a/b a/b/f f link", remains());
}

TEST(Will, RefusesPathsWhoseMeaningIsNotKnown) {
    for (const fs::path& path : {top / "missing/../a", top / "missing/..", fs::path("/"), fs::path()})
        CHECK_FALSE(will.add(Clause::tree, path));
    will.carry_out();
    CHECK_TEXT_EQUAL("a a/b a/b/f a/f f", remains());
}

TEST(Will, CanBeCarriedOutByOneSweeperAfterAnother) {
    CHECK_FALSE(shim::Will::carry_out_from(sockets.first.get()));
    will.add(Clause::tree, top / "a");
    CHECK(shim::Will::carry_out_from(sockets.second.get()));
    CHECK_TEXT_EQUAL("f", remains());
    CHECK(shim::Will::carry_out_from(sockets.second.get()));
}
