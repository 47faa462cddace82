#pragma once

#include "cleanup_list.hpp"
#include "tasks.hpp"

namespace muster::shim {

/// The step's private directories on this node.
struct Directories {
    std::string session;
    std::string step; ///< In `session`, with a directory for each local rank.
};

/// They are in `cleanup` before they exist. Throws Error if the temporary directory is full or read-only.
Directories make_directories(const NodeContext& context, CleanupList& cleanup);
std::string directory_of(const Directories& directories, Rank rank);

} // namespace muster::shim
