#include "group_dialect.hpp"

#include "wire.hpp"

#include <algorithm>

namespace muster::shim::pmix {

void translate_destruct_request(std::span<char> request, const ClientHandshake& client) {
    Unpacker items({request.data(), request.size()}, &client.proc);
    items.next<Command>(PMIX_COMMAND);
    items.next_text();
    char* const members = request.data() + items.used();
    items.next_procs();
    // The library stops reading after the directives.
    std::copy(request.data() + items.used(), request.data() + request.size(), members);
}

std::string translate_construct_reply(std::string_view reply, const std::vector<pmix_proc_t>& members,
                                      const ClientHandshake& client) {
    Unpacker items(reply, &client.proc);
    items.next<pmix_status_t>(PMIX_STATUS);
    return std::string(reply).insert(
        items.used(), Packer(&client.proc).add_list(PMIX_PROC, members.data(), members.size()).bytes());
}

} // namespace muster::shim::pmix
