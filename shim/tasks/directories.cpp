#include "directories.hpp"

#include <muster/base/error.hpp>

#include <sodium.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

namespace muster::shim {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t min_free_bytes = std::uint64_t{256} * 1024;
constexpr const char* remedy = "set TMPDIR, or tmpdir= in plugstack.conf";

fs::path temporary_directory(const NodeContext& context) {
    if (!context.site.tmpdir.empty()) return context.site.tmpdir;
    // Like Slurm, which does this for the tasks later: make TMPDIR if it is missing, and use /tmp unless it
    // is then a directory to write in.
    const fs::path chosen = lookup(context.environment, "TMPDIR").value_or("");
    mkdir(chosen.c_str(), S_IRWXU);
    std::error_code ignored;
    return fs::is_directory(chosen, ignored) && access(chosen.c_str(), W_OK | X_OK) == 0
               ? fs::absolute(chosen)
               : "/tmp";
}

} // namespace

Directories make_directories(const NodeContext& context, CleanupList& cleanup) {
    const fs::path base = temporary_directory(context);
    // The random part keeps both leftovers and other users from taking the name first.
    const fs::path session =
        base / formatted("muster.{}.{:08x}", context.plan.step.slurm_id, randombytes_random());
    Directories directories{session, session / "ranks"};
    const auto make = [&](const std::string& path) {
        if (mkdir(path.c_str(), S_IRWXU) != 0)
            throw Error("cannot make a directory in {}: {}; {}", base.string(),
                        std::generic_category().message(errno), remedy);
    };
    cleanup.add(CleanupList::Rule::tree, session);
    make(directories.session);
    if (fs::space(session).available < min_free_bytes)
        throw Error("the temporary directory {} is full; {}", base.string(), remedy);
    make(directories.step);
    for (const Rank rank : context.plan.step.layout.ranks.ranks_on(context.node))
        make(directory_of(directories, rank));
    return directories;
}

std::string directory_of(const Directories& directories, Rank rank) {
    return formatted("{}/{}", directories.step, number(rank));
}

} // namespace muster::shim
