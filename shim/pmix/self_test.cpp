#include "infos.hpp"
#include "pmix_service.hpp"
#include "relay/library_socket.hpp"
#include "relay/socket_owner.hpp"

#include <muster/base/tcp.hpp>
#include <muster/base/unix_socket.hpp>

#include <unistd.h>

namespace muster::shim::pmix {
namespace {

void test_owner_lookup() {
    const Descriptor listener = listen_on(std::nullopt, Reach::loopback);
    const Descriptor caller = begin_connecting("127.0.0.1", own_port(listener.get()));
    wait_readable(listener.get(), 5);
    const Descriptor accepted(accept4(listener.get(), nullptr, nullptr, SOCK_CLOEXEC));
    if (!accepted) throw system_failure("no connection can be made on the loopback interface");
    if (const auto peer = peer_of_connection(accepted.get()); !peer || peer->owner != geteuid())
        throw Error("the kernel does not say whose a connection is, through tcp_diag or /proc/net/tcp");
}

} // namespace

void test_library() {
    std::string directory = "/tmp/muster-self-test.XXXXXX";
    if (mkdtemp(directory.data()) == nullptr) throw system_failure("cannot make a directory in /tmp");
    const std::unique_ptr<std::string, void (*)(std::string*)> remover(&directory, [](std::string* path) {
        std::error_code ignored;
        std::filesystem::remove_all(*path, ignored);
    });
    start_library({}, {}, directory);
    test_owner_lookup();
}

} // namespace muster::shim::pmix
