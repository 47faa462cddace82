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
using Rule = shim::CleanupList::Rule;

TEST_GROUP(CleanupList) {
    std::pair<Descriptor, Descriptor> sockets = socket_pair(SOCK_SEQPACKET);
    shim::CleanupList cleanup{sockets.first.get()};
    fs::path start = fs::current_path();
    fs::path top;

    void setup() override {
        std::string name = fs::temp_directory_path() / "cleanup.XXXXXX";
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

TEST(CleanupList, RemovesFilesAndTheFilesOfADirectory) {
    cleanup.add(Rule::file, top / "f");
    cleanup.add(Rule::file, top / "never made");
    cleanup.add(Rule::files_in, top / "a/");
    cleanup.run();
    CHECK_TEXT_EQUAL("a a/b a/b/f", remains());
}

TEST(CleanupList, SparesWhatIsToBeKept) {
    cleanup.add(Rule::tree, top / "a");
    cleanup.add(Rule::keep, top / "a/f");
    cleanup.add(Rule::keep_directory, top / "a/b");
    cleanup.run();
    CHECK_TEXT_EQUAL("a a/b a/f f", remains());
}

TEST(CleanupList, FollowsNoLinkOutOfATree) {
    fs::create_directory(top / "session");
    fs::create_directory_symlink(top / "a", top / "session/link");
    cleanup.add(Rule::tree, top / "session");
    cleanup.run();
    CHECK_TEXT_EQUAL("a a/b a/b/f a/f f", remains());
}

TEST(CleanupList, GoesUpFromALinkAsTheKernelDoes) {
    fs::create_directory_symlink(top / "a/b", top / "link");
    CHECK(cleanup.add(Rule::file, top / "link/../f"));
    cleanup.run();
    CHECK_TEXT_EQUAL("a a/b a/b/f f link", remains());
}

TEST(CleanupList, RefusesPathsWhoseMeaningIsNotKnown) {
    for (const fs::path& path : {top / "missing/../a", top / "missing/..", fs::path("/"), fs::path()})
        CHECK_FALSE(cleanup.add(Rule::tree, path));
    cleanup.run();
    CHECK_TEXT_EQUAL("a a/b a/b/f a/f f", remains());
}

TEST(CleanupList, CanBeRunByOneProcessAfterAnother) {
    CHECK_FALSE(shim::CleanupList::run_from(sockets.first.get()));
    cleanup.add(Rule::tree, top / "a");
    CHECK(shim::CleanupList::run_from(sockets.second.get()));
    CHECK_TEXT_EQUAL("f", remains());
    CHECK(shim::CleanupList::run_from(sockets.second.get()));
}
