#pragma once

#include <muster/base/descriptor.hpp>
#include <muster/base/site.hpp>

#include <chrono>
#include <vector>

// TCP sockets. All are non-blocking, and hosts are numeric IPv4 or IPv6 addresses.
namespace muster {

enum class Reach { everywhere, loopback };

/// On a free port of `ports`, or on any. Throws Error if all are taken.
Descriptor listen_on(const std::optional<PortRange>& ports, Reach reach = Reach::everywhere);
/// The connection is made, or has failed, when the socket becomes writable. Empty, with errno set, if it
/// fails at once.
Descriptor begin_connecting(const std::string& host, std::uint16_t port);

/// Sends without delay, and while idle fails within `timeout` of the peer's node falling silent. The kernel
/// answers for a suspended peer, so that one stays connected.
void tune_link(int socket, std::chrono::seconds timeout);

enum class Delivery { complete, under_way, overdue };
/// What has become of the bytes sent on a tuned link. TCP_USER_TIMEOUT cannot do this job: it also gives up
/// on a suspended peer whose buffer is full.
Delivery delivery_on(int socket);

std::uint16_t own_port(int socket);
/// Empty if the connection is lost.
std::string peer_host(int socket);
std::string own_host(int socket);
bool is_loopback(const std::string& host);
/// The addresses at which other nodes might reach this one.
std::vector<std::string> interface_hosts();

/// Lets this process open as many descriptors as its hard limit allows, and returns that number.
std::uint64_t raise_descriptor_limit();

} // namespace muster
