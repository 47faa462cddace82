#pragma once

#include <muster/base/environment.hpp>
#include <muster/base/error.hpp>

#include <pmix.h>
#include <pmix_server.h>

#include <string>

struct event_base;

// OpenPMIx itself. What differs between its series stays in library.cpp.
namespace muster::shim::pmix {

/// Throws Error, naming `action`, unless `status` means success.
void check(pmix_status_t status, std::string_view action);

/// How a client's requests for groups compare with what the library expects.
enum class GroupDialect { same, five_to_four, foreign };
GroupDialect group_dialect_of(int client_major);

/// Whom to name to the library's packing functions, to get a client's format.
const pmix_proc_t* packing_of(const pmix_proc_t* client);

bool library_has_ds21();

/// What the clients' libraries must be told as well as the server's. What only saves time is left out
/// if it is among the `users` own variables.
Environment common_settings(const Environment& users);
/// Chooses the library's components, which it reads from this process's environment.
void configure_library(const std::optional<Environment>& shared_store, bool debug);

/// Whether a directive of the group upcall holds data that every member's node needs.
bool is_group_data(const pmix_info_t& directive);

/// The loop of the library's progress thread, on which it makes its upcalls.
event_base* library_loop();

} // namespace muster::shim::pmix
