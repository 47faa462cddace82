// The first message of a PMIx client.
#include "../../shim/pmix/relay/client_handshake.hpp"
#include "target.hpp"

namespace muster::fuzz {

void exercise(std::string_view input) {
    if (const auto client = shim::pmix::parse_handshake(input))
        require(input.find(client->proc.nspace) != std::string_view::npos);
}

std::vector<std::string> examples() {
    using namespace std::string_literals;
    return {"native\0\0\0\0\4cred\0muster.1.0@1\0\0\0\0\7"s + "4.2.2\0v4\0\1hash\0"s};
}

} // namespace muster::fuzz
