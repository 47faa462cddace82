#pragma once

#include <muster/request/policy.hpp>

// Open MPI 5's defaults for what a policy leaves unsaid. Each depends on those before it.
namespace muster {

/// A Policy, and what the defaults need to know of how it was written.
struct PolicyDraft : Policy {
    bool mapping_chosen = false;
    bool ranking_chosen = false;
    bool ordered = false;
    bool core_cpus = false;
    bool no_oversubscribe = false;
    bool if_supported = false;
};

/// With no policy of its own, mapping follows the binding.
void default_mapping(PolicyDraft& draft);
/// Also sets the order in which a node's ranks take their places.
void default_ranking(PolicyDraft& draft);
/// Also decides whether the binding is required.
void default_binding(PolicyDraft& draft);

} // namespace muster
