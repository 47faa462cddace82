#pragma once

#include "pmix/infos.hpp"
#include "tasks/cleanup_list.hpp"

// A client's request to remove files when it has ended. The library never sees one: it would cut a path at
// every comma, and follow links out of a directory.
namespace muster::shim::pmix {

/// Whether a request for job control asks for nothing but clean-up.
bool is_cleanup_request(const Directives& request);

/// Says whether all of its paths could be added. `socket` is the client's.
bool register_cleanup(CleanupList& cleanup, const Directives& request, int socket);

} // namespace muster::shim::pmix
