#pragma once

#include "step_keys.hpp"

// The keys that describe hardware: topology, locality and fabric.
namespace muster::shim::pmix {

/// For PMIx_server_init, so that the library discovers nothing.
void add_server_topology(Infos& infos, const Hardware& hardware);

void add_job_hardware(Infos& keys, const Hardware& hardware);
/// `hardware` is null for any node but this one.
void add_node_hardware(Infos& keys, NodeIndex node, const Hardware* hardware);
void add_rank_hardware(Infos& keys, const Local& local, std::size_t local_rank);

} // namespace muster::shim::pmix
