#pragma once

#include "cleanup_list.hpp"
#include "tasks.hpp"

namespace muster::shim {

/// The step's private directories on this node.
struct Directories {
    std::string session;
    std::string step; ///< In `session`, with a directory for each local rank.
    std::uint64_t free_bytes = 0;
};

/// They are in `cleanup` before they exist. Throws Error if the temporary directory is full or read-only.
Directories make_directories(const NodeContext& context, const std::vector<Task>& tasks,
                             CleanupList& cleanup);
std::string directory_of(const Directories& directories, Rank rank);

} // namespace muster::shim
