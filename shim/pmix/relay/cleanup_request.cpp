#include "cleanup_request.hpp"

#include "socket_owner.hpp"

#include <algorithm>
#include <array>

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

bool add_list(CleanupList& cleanup, Rule rule, const std::string& list, int socket) {
    const auto directory = list.starts_with('/') ? "/" : directory_of_peer(socket);
    if (!directory) return false;
    bool all_added = true;
    for (const fs::path& path : paths_in(list, *directory))
        all_added &= cleanup.add(rule, *directory / path);
    return all_added;
}

} // namespace

bool is_cleanup_request(const Directives& request) {
    constexpr std::array<std::string_view, 5> keys{PMIX_REGISTER_CLEANUP, PMIX_REGISTER_CLEANUP_DIR,
                                                   PMIX_CLEANUP_RECURSIVE, PMIX_CLEANUP_IGNORE,
                                                   PMIX_CLEANUP_LEAVE_TOPDIR};
    const auto is_known = [&](const pmix_info_t& info) {
        return std::find(keys.begin(), keys.end(), info.key) != keys.end();
    };
    return request.begin() != request.end() && std::all_of(request.begin(), request.end(), is_known);
}

bool register_cleanup(CleanupList& cleanup, const Directives& request, int socket) {
    const auto add = [&](std::string_view key, Rule rule) {
        return std::all_of(request.begin(), request.end(), [&](const pmix_info_t& info) {
            const auto list = Directives(&info, 1).text(key);
            return info.key != key || (list && add_list(cleanup, rule, *list, socket));
        });
    };
    // What is to be spared comes first, so that nothing is removed if that fails.
    return add(PMIX_CLEANUP_IGNORE, Rule::keep) &&
           (!request.flag(PMIX_CLEANUP_LEAVE_TOPDIR) ||
            add(PMIX_REGISTER_CLEANUP_DIR, Rule::keep_directory)) &&
           add(PMIX_REGISTER_CLEANUP, Rule::file) &&
           add(PMIX_REGISTER_CLEANUP_DIR, request.flag(PMIX_CLEANUP_RECURSIVE) ? Rule::tree : Rule::files_in);
}

} // namespace muster::shim::pmix
