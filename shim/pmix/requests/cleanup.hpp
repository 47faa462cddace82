#pragma once

#include "pmix/relay/request.hpp"
#include "tasks/cleanup_list.hpp"

namespace muster::shim::pmix {

/// Takes a client's request to remove files when it has ended, and says whether all of its paths were clear.
/// The library never sees one: it would cut a path at every comma, and follow links out of a directory.
bool register_cleanup(CleanupList& cleanup, const CleanupRequest& request, std::optional<pid_t> client);

} // namespace muster::shim::pmix
