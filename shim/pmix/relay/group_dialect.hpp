#pragma once

#include "client_acceptor.hpp"
#include "pmix/buffer.hpp"

// Group requests are the one part of PMIx's protocol that changes between series with no regard for the other
// side's. Open MPI 5 needs them for Sessions, and always brings OpenPMIx 5, so its requests are translated
// for a shim on OpenPMIx 4. Any other mismatch is refused.
namespace muster::shim::pmix {

/// Series 5 lists the members in a request to destruct, where 4 expects the directives. Drops them in place.
void translate_destruct_request(std::span<char> request, const ClientHandshake& client);
/// Series 5 expects the members in the reply to a construct, before the context id.
std::string translate_construct_reply(std::string_view reply, const std::vector<pmix_proc_t>& members,
                                      const ClientHandshake& client);

} // namespace muster::shim::pmix
