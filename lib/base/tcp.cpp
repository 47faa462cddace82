#include <muster/base/error.hpp>
#include <muster/base/tcp.hpp>

#include <ifaddrs.h>
#include <net/if.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/ioctl.h>
#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <memory>
#include <random>

namespace muster {
namespace {

using AddressInfo = std::unique_ptr<addrinfo, void (*)(addrinfo*)>;

void set_option(int socket, int level, int name, int value) {
    setsockopt(socket, level, name, &value, sizeof value);
}

template <class T>
T tcp_option(int socket, int name) {
    T value{};
    socklen_t size = sizeof value;
    getsockopt(socket, IPPROTO_TCP, name, &value, &size);
    return value;
}

/// Opens a socket and calls `use`, such as connect, on it. Empty, with errno set, if either fails.
template <class Use>
Descriptor open_socket(const std::string& host, std::uint16_t port, Use use) {
    const addrinfo hints{.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
    addrinfo* found = nullptr;
    if (getaddrinfo(host.c_str(), std::to_string(port).c_str(), &hints, &found) != 0)
        throw Error("\"{}\" is not an IP address", host);
    const AddressInfo address(found, freeaddrinfo);
    Descriptor socket(::socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
    return socket && use(socket.get(), *address) ? std::move(socket) : Descriptor();
}

Descriptor try_listening(const std::string& host, std::uint16_t port) {
    return open_socket(host, port, [](int socket, const addrinfo& address) {
        set_option(socket, SOL_SOCKET, SO_REUSEADDR, 1);
        if (address.ai_family == AF_INET6) set_option(socket, IPPROTO_IPV6, IPV6_V6ONLY, 0);
        return bind(socket, address.ai_addr, address.ai_addrlen) == 0 && listen(socket, SOMAXCONN) == 0;
    });
}

std::string host_of(const sockaddr* address) {
    std::array<char, NI_MAXHOST> text{};
    getnameinfo(address, sizeof(sockaddr_in6), text.data(), text.size(), nullptr, 0, NI_NUMERICHOST);
    const std::string host = text.data();
    const std::string_view mapped = "::ffff:";
    return host.starts_with(mapped) && host.find('.') != std::string::npos ? host.substr(mapped.size())
                                                                           : host;
}

/// The port is at the same place in both families' addresses.
template <class Query>
std::optional<sockaddr_in6> address_of(int socket, Query query) {
    sockaddr_in6 address{};
    socklen_t size = sizeof address;
    return query(socket, reinterpret_cast<sockaddr*>(&address), &size) == 0 ? std::optional(address)
                                                                            : std::nullopt;
}

std::string host_of(const std::optional<sockaddr_in6>& address) {
    return address ? host_of(reinterpret_cast<const sockaddr*>(&*address)) : "";
}

} // namespace

Descriptor listen_on(const std::optional<PortRange>& ports, Reach reach) {
    const PortRange range = ports.value_or(PortRange{0, 0});
    const std::uint32_t count = range.high - range.low + 1;
    // From a random place, so that concurrent steps do not all try the same ports.
    const std::uint32_t start = count == 1 ? 0 : std::random_device()() % count;
    for (std::uint32_t tried = 0; tried < count; ++tried) {
        const auto port = static_cast<std::uint16_t>(range.low + (start + tried) % count);
        Descriptor socket = try_listening(reach == Reach::loopback ? "127.0.0.1" : "::", port);
        if (!socket && errno == EAFNOSUPPORT) socket = try_listening("0.0.0.0", port);
        if (socket) return socket;
        if (errno != EADDRINUSE || !ports) throw system_failure("cannot listen on a TCP port");
    }
    throw Error("all ports from {} to {} are in use; widen ports= in plugstack.conf, or SrunPortRange",
                range.low, range.high);
}

Descriptor begin_connecting(const std::string& host, std::uint16_t port) {
    return open_socket(host, port, [](int socket, const addrinfo& address) {
        return connect(socket, address.ai_addr, address.ai_addrlen) == 0 || errno == EINPROGRESS;
    });
}

void tune_link(int socket, std::chrono::seconds timeout) {
    const int seconds = static_cast<int>(timeout.count());
    // The kernel gives up only when a probe is due, so the limit is one interval short of the timeout.
    const int interval = std::max(1, seconds / 6);
    set_option(socket, IPPROTO_TCP, TCP_NODELAY, 1);
    set_option(socket, IPPROTO_TCP, TCP_KEEPIDLE, interval);
    set_option(socket, IPPROTO_TCP, TCP_KEEPINTVL, interval);
    set_option(socket, IPPROTO_TCP, TCP_KEEPCNT, std::max(1, seconds / interval - 2));
    set_option(socket, SOL_SOCKET, SO_KEEPALIVE, 1);
}

Delivery delivery_on(int socket) {
    int unacknowledged = 0;
    if (ioctl(socket, TIOCOUTQ, &unacknowledged) != 0 || unacknowledged == 0) return Delivery::complete;
    const auto info = tcp_option<tcp_info>(socket, TCP_INFO);
    // A full buffer is probed ever more rarely, so silence alone means nothing.
    const bool unanswered = info.tcpi_retransmits > 0 || info.tcpi_probes > 1;
    const std::uint32_t limit_ms =
        tcp_option<int>(socket, TCP_KEEPINTVL) * (tcp_option<int>(socket, TCP_KEEPCNT) + 1) * 1000;
    return unanswered && info.tcpi_last_ack_recv >= limit_ms ? Delivery::overdue : Delivery::under_way;
}

std::uint16_t own_port(int socket) {
    return ntohs(address_of(socket, getsockname).value().sin6_port);
}

std::string peer_host(int socket) {
    return host_of(address_of(socket, getpeername));
}

std::string own_host(int socket) {
    return host_of(address_of(socket, getsockname));
}

bool is_loopback(const std::string& host) {
    return host.starts_with("127.") || host == "::1";
}

std::vector<std::string> interface_hosts() {
    ifaddrs* first = nullptr;
    if (getifaddrs(&first) != 0) throw system_failure("cannot list the network interfaces");
    const std::unique_ptr<ifaddrs, void (*)(ifaddrs*)> owner(first, freeifaddrs);
    std::vector<std::string> hosts;
    for (const ifaddrs* entry = first; entry != nullptr; entry = entry->ifa_next) {
        if (entry->ifa_addr == nullptr || (entry->ifa_flags & (IFF_UP | IFF_LOOPBACK)) != IFF_UP) continue;
        if (entry->ifa_addr->sa_family != AF_INET && entry->ifa_addr->sa_family != AF_INET6) continue;
        // A link-local address means nothing without the other node's name for the link.
        if (std::string host = host_of(entry->ifa_addr); !host.starts_with("fe80:"))
            hosts.push_back(std::move(host));
    }
    return hosts;
}

std::uint64_t raise_descriptor_limit() {
    rlimit limit{};
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
    return limit.rlim_cur;
}

} // namespace muster
