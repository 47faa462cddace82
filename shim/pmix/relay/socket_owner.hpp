#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>

// What the kernel knows of the other end of a loopback connection. There is nothing once that has closed.
namespace muster::shim::pmix {

std::optional<uid_t> owner_of_peer(int socket);
/// Leads to the working directory of the process that holds it. This searches all of /proc.
std::optional<std::filesystem::path> directory_of_peer(int socket);

} // namespace muster::shim::pmix
