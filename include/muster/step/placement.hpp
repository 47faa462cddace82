#pragma once

#include <muster/base/environment.hpp>
#include <muster/step/layout.hpp>

// What placement hands to the rest of Muster. Nothing here needs hwloc, which muster.so does not link.
namespace muster {

/// A kind of object in a node's topology.
enum class Level : std::uint8_t { node, package, numa, l3cache, l2cache, l1cache, core, hwthread };

/// How one application's ranks take the CPUs of a node, whatever its topology and however many it gets.
struct BindingPolicy {
    /// In which order a node's ranks take the places that mapping chose.
    enum class Order : std::uint8_t { mapping, fill, span };

    Level map = Level::node;      ///< Ranks are distributed over these objects.
    std::uint32_t per_object = 0; ///< So many fill an object before the next. 0: one to each in turn.
    std::string device;           ///< A device's name, or "network". Its nearest CPUs are filled first.
    Order order = Order::mapping;
    Level bind = Level::node; ///< Level::node leaves the ranks unbound.
    std::uint32_t width = 1;  ///< CPUs for each rank.
    bool hwthreads = false;   ///< A CPU is a hardware thread, not a core.
    bool required = false;    ///< If the node cannot do it, fail instead of leaving the ranks unbound.
    bool overload = false;    ///< Ranks may share CPUs when there are too few.
    std::string cpu_set;      ///< The logical indexes of the CPUs to use. Empty: all that are granted.
    /// A rank file's distinct CPU lists, and which of them each rank has.
    std::vector<std::string> cpu_lists;
    std::vector<std::uint32_t> cpu_list_of_rank;
    MUSTER_FIELDS(map, per_object, device, order, bind, width, hwthreads, required, overload, cpu_set,
                  cpu_lists, cpu_list_of_rank)
};

/// CPUs that running steps use, and that a spawned step avoids.
struct BusyCpus {
    std::string nodes; ///< A Slurm host list.
    std::string cpus;  ///< OS indexes, such as "0-3".
    MUSTER_FIELDS(nodes, cpus)
};

/// All that a shim needs to bind its own ranks on its own topology.
struct BindingPlan {
    /// One for each application, or one that all share. None: Slurm's binding stays.
    std::vector<BindingPolicy> policies;
    std::vector<BusyCpus> busy;
    bool report_bindings = false;
    /// The values of PMIX_MAPBY, PMIX_RANKBY and PMIX_BINDTO; empty where Slurm decided.
    std::string map_by;
    std::string rank_by;
    std::string bind_to;
    MUSTER_FIELDS(policies, busy, report_bindings, map_by, rank_by, bind_to)
};

/// What muster-place leaves for the srun that it starts. The layout lists nodes in placement's order,
/// which need not be the step's. It has no ranks if the choice of nodes was left to Slurm.
struct Placement {
    Layout layout;
    BindingPlan binding;
    MUSTER_FIELDS(layout, binding)
};

} // namespace muster
