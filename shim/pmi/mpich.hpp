#pragma once

#include "node_context.hpp"
#include "tasks/cleanup_list.hpp"

// What MPICH needs beyond the protocols.
namespace muster::shim::pmi {

/// MPICH 5 aborts if it is left to choose between PMI and PMIx. The user's own choice stands.
void choose_protocol_for_mpich(const Environment& of_step, Environment& variables);

/// MPICH 5 removes its shared memory only in MPI_Finalize, so each failed step would use up some of the
/// node's.
void remove_mpich_memory_at_end(const NodeContext& context, CleanupList& cleanup);

} // namespace muster::shim::pmi
