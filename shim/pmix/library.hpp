#pragma once

#include <muster/base/environment.hpp>
#include <muster/base/error.hpp>

#include <pmix.h>
#include <pmix_server.h>

#include <string>

struct event_base;

// OpenPMIx itself. The shim uses only what series 4 to 6 have in common, so one build runs with any of them.
namespace muster::shim::pmix {

class Infos;
class LibrarySocket;

/// Throws Error, naming `action`, unless `status` means success.
void check(pmix_status_t status, std::string_view action);

/// What the clients' libraries must be told as well as the server's. What only saves time is left out
/// if it is among the `users` own variables.
Environment common_settings(const Environment& users);

/// Starts the library's server, with its files in `directory`. Throws Error if it leaves a port open, or
/// packs values in another way than the shim reads them.
LibrarySocket start_library(const pmix_server_module_t& upcalls, Infos infos, const std::string& directory);

/// The loop of the library's progress thread, on which it makes its upcalls.
event_base* library_loop();

} // namespace muster::shim::pmix
