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
    Level bind = Level::node;  ///< Level::node leaves the ranks unbound.
    std::uint32_t width = 1;   ///< CPUs for each rank.
    bool hwthreads = false;    ///< A CPU is a hardware thread, not a core.
    bool required = false;     ///< If the node cannot do it, fail instead of leaving the ranks unbound.
    bool overload = false;     ///< Ranks may share CPUs when there are too few.
    bool may_straddle = false; ///< Slurm picks the CPUs, so a rank may have to take them where they are.
    std::uint32_t threads_per_core = 0; ///< How many of each core's threads may be used. 0: all.
    std::string cpu_set; ///< The logical indexes of the CPUs to use. Empty: all that are granted.
    /// A rank file's distinct CPU lists, and which of them each rank has.
    std::vector<std::string> cpu_lists;
    std::vector<std::uint32_t> cpu_list_of_rank;
    MUSTER_FIELDS(map, per_object, device, order, bind, width, hwthreads, required, overload, may_straddle,
                  threads_per_core, cpu_set, cpu_lists, cpu_list_of_rank)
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
    bool by_slurm = false;     ///< Slurm has the policies' masks, and has applied them.
    bool local_memory = false; ///< The memory policy follows the mask.
    /// Slurm binds no GPUs for a node's only task. These are the positions, among the step's, of those to
    /// show it.
    std::vector<std::uint32_t> gpus_of_lone_task;
    bool display_map = false;
    bool report_bindings = false;
    /// The values of PMIX_MAPBY, PMIX_RANKBY and PMIX_BINDTO; empty where Slurm decided.
    std::string map_by;
    std::string rank_by;
    std::string bind_to;
    MUSTER_FIELDS(policies, busy, by_slurm, local_memory, gpus_of_lone_task, display_map, report_bindings,
                  map_by, rank_by, bind_to)
};

/// Whether --display-map has masks, which only the nodes know for certain.
inline bool shows_masks(const BindingPlan& plan) {
    return plan.display_map && !plan.policies.empty();
}

/// What one application's tasks have that srun does not give them.
struct ProgramSetup {
    std::string directory; ///< Empty: the step's.
    Environment environment;
    MUSTER_FIELDS(directory, environment)
};

/// The layout has no ranks while it is left to Slurm.
struct Placement {
    Layout layout;
    BindingPlan binding;
    std::vector<ProgramSetup> setups; ///< One for each application, one that all share, or none.
    bool any_order = false;           ///< Slurm may put the layout on other nodes of the same kind.
    MUSTER_FIELDS(layout, binding, setups, any_order)
};

} // namespace muster
