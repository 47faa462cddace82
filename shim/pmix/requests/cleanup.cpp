#include "cleanup.hpp"

#include <muster/base/format.hpp>

#include <algorithm>

namespace muster::shim::pmix {
namespace {

namespace fs = std::filesystem;
using Rule = CleanupList::Rule;

/// The standard has a list with commas here, but Open MPI passes one path, whatever is in it. So a comma
/// separates only where no single path can be meant: before a slash, unless it ends a directory's name.
std::vector<fs::path> paths_in(std::string_view list, const fs::path& directory) {
    std::vector<fs::path> paths;
    std::error_code ignored;
    for (std::size_t comma = 0; (comma = list.find(",/", comma)) != std::string_view::npos;) {
        if (fs::symlink_status(directory / list.substr(0, ++comma), ignored).type() !=
            fs::file_type::not_found)
            continue;
        paths.emplace_back(list.substr(0, comma - 1));
        list.remove_prefix(std::exchange(comma, 0));
    }
    paths.emplace_back(list);
    std::erase(paths, fs::path());
    return paths;
}

/// A client in a container may mean another file by the same path. That one goes with the container.
bool means_the_same(const fs::path& path, const fs::path& process) {
    std::error_code failure;
    if (fs::read_symlink(process / "ns/mnt", failure) == fs::read_symlink("/proc/self/ns/mnt", failure))
        return true;
    // The nearest part of the path that exists decides.
    fs::path part = path;
    while (part.has_relative_path() && !fs::exists(process / "root" / part.relative_path(), failure) &&
           !fs::exists(part, failure))
        part = part.parent_path();
    return fs::equivalent(process / "root" / part.relative_path(), part, failure);
}

bool add_list(CleanupList& cleanup, Rule rule, std::string_view list, const fs::path& process) {
    const fs::path directory = list.starts_with('/') ? "/" : process / "cwd";
    bool all_added = true;
    for (const fs::path& path : paths_in(list, directory)) {
        std::error_code ignored;
        if (means_the_same(fs::read_symlink(process / "cwd", ignored) / path, process))
            all_added &= cleanup.add(rule, directory / path);
    }
    return all_added;
}

} // namespace

bool register_cleanup(CleanupList& cleanup, const CleanupRequest& request, std::optional<pid_t> client) {
    const auto add = [&](const std::vector<std::string_view>& lists, Rule rule) {
        return std::all_of(lists.begin(), lists.end(), [&](std::string_view list) {
            // A program that may not be looked into, such as one with capabilities, is taken to see what the
            // shim does.
            if (!client && !list.starts_with('/')) return false;
            return add_list(cleanup, rule, list, client ? formatted("/proc/{}", *client) : "/proc/self");
        });
    };
    // What is to be spared comes first, so that nothing is removed if that fails.
    return add(request.spared, Rule::keep) &&
           (!request.leaves_top || add(request.directories, Rule::keep_directory)) &&
           add(request.files, Rule::file) &&
           add(request.directories, request.recursive ? Rule::tree : Rule::files_in);
}

} // namespace muster::shim::pmix
