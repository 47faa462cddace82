#include "cleanup_list.hpp"

#include <muster/base/error.hpp>
#include <muster/base/text.hpp>
#include <muster/base/unix_socket.hpp>

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <set>

namespace muster::shim {
namespace {

namespace fs = std::filesystem;
using Rule = CleanupList::Rule;
using Rules = std::set<std::pair<Rule, fs::path>>;

/// Follows no symbolic link, and ignores errors: what is gone already, or not the user's, is not ours to
/// remove.
void remove_directory(const fs::path& directory, bool recursive, const Rules& rules) {
    std::error_code ignored;
    if (!fs::is_directory(fs::symlink_status(directory, ignored))) return;
    for (fs::directory_iterator entry(directory, ignored), end; entry != end; entry.increment(ignored)) {
        if (rules.contains({Rule::keep, entry->path()})) continue;
        if (unlink(entry->path().c_str()) != 0 && recursive) remove_directory(entry->path(), true, rules);
    }
    if (!rules.contains({Rule::keep_directory, directory})) rmdir(directory.c_str());
}

/// The path without links above its last name, since an absolute one would lead the clean-up process out of
/// our mount namespace. Nothing for the root, or for a ".." that cannot be followed yet.
std::optional<fs::path> resolve_parents(const fs::path& path) {
    const fs::path named = path.has_filename() ? path : path.parent_path();
    const bool ends_in_dots = named.filename() == "." || named.filename() == "..";
    const fs::path directory = ends_in_dots ? named : named.parent_path();
    // Only the kernel knows where ".." leads from a link, or from a name that may become one.
    const bool goes_up = std::find(directory.begin(), directory.end(), "..") != directory.end();
    std::error_code failure;
    fs::path real = goes_up ? fs::canonical(directory, failure) : fs::weakly_canonical(directory, failure);
    if (!ends_in_dots) real /= named.filename();
    return !failure && real.is_absolute() && real.has_filename() ? std::optional(real) : std::nullopt;
}

/// The paths are relative to `root`, which for the clean-up process may be another mount namespace's.
void run_list(int list, const fs::path& root) {
    lseek(list, 0, SEEK_SET);
    const std::string text = read_all(list);
    Rules rules;
    for (const std::string_view entry : split(text, '\0'))
        if (!entry.empty()) rules.emplace(Rule{entry.front()}, root / entry.substr(1));
    for (const auto& [rule, path] : rules) {
        if (rules.contains({Rule::keep, path})) continue;
        if (rule == Rule::file) unlink(path.c_str());
        if (rule == Rule::files_in || rule == Rule::tree) remove_directory(path, rule == Rule::tree, rules);
    }
}

} // namespace

CleanupList::CleanupList(int socket) : list_(memory_file("")) {
    // With job_container/tmpfs, the clean-up process sees another /tmp. This leads it to ours.
    const Descriptor root(open("/", O_PATH | O_CLOEXEC));
    if (!send_packet(socket, "-", std::array{list_.get(), root.get()}))
        throw system_failure("cannot arrange for the step's files to be removed");
}

bool CleanupList::add(Rule rule, const fs::path& path) {
    const std::optional<fs::path> real = resolve_parents(path);
    if (real) write_all(list_.get(), static_cast<char>(rule) + real->relative_path().string() + '\0');
    return real.has_value();
}

void CleanupList::run() const {
    run_list(list_.get(), "/");
}

bool CleanupList::run_from(int socket) {
    const auto cleanup =
        receive_packet(socket, MSG_DONTWAIT | MSG_PEEK); // A second clean-up process may need it.
    if (!cleanup || cleanup->descriptors.size() != 2) return false;
    if (fchdir(cleanup->descriptors[1].get()) == 0) run_list(cleanup->descriptors[0].get(), ".");
    return true;
}

} // namespace muster::shim
