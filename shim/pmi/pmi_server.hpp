#pragma once

#include "client.hpp"
#include "node_attributes.hpp"
#include "values.hpp"

namespace muster::shim::pmi {

/// What the commands work on.
struct Server {
    explicit Server(Node& own)
        : node(own), local_ranks(own.step().layout.ranks.ranks_on(own.context().node)), values(own),
          node_attributes(own, local_ranks) {}

    Node& node;
    std::vector<Rank> local_ranks;
    Values values;
    NodeAttributes node_attributes;
    std::list<Client> clients;
    /// PMI_process_mapping, from when it is first asked for.
    std::map<Protocol, std::optional<std::string>> mappings;
};

/// Carries out a request of either protocol. Throws Error if the client is at fault.
void run_command(Server& server, Client& client, const Message& request);

} // namespace muster::shim::pmi
