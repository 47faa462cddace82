#pragma once

#include <muster/environment.hpp>
#include <muster/layout.hpp>

#include <array>

// What placement hands to the rest of Muster. Nothing here needs hwloc, which muster.so does not link.
namespace muster {

struct PlacementOption {
    const char* name;
    const char* argument; ///< Null for a switch.
    const char* help;
};

/// The options that srun, sbatch, salloc and `muster plan` share. Only --host may be repeated.
constexpr std::array<PlacementOption, 10> placement_options = {{
    {"host", "LIST", "Nodes to use, in order: a, a:SLOTS, a:*, n[1-4], +nINDEX, +e[:NODES], ^a"},
    {"hostfile", "FILE", "The same from a file, in Open MPI's, MPICH's, Slurm's or PBS's form"},
    {"rankfile", "FILE", "The node and CPUs of each rank, as lines of \"rank 0=a slot=0-1\""},
    {"app", "FILE", "Start several programs as one world, a line each, with their own options"},
    {"map-by", "POLICY",
     "Deal ranks over slot, node, an object such as package, ppr:N:OBJECT, seq or device=NAME"},
    {"rank-by", "POLICY", "Number the ranks by slot, node, fill or span"},
    {"bind-to", "OBJECT",
     "Bind each rank to none, hwthread, core, l1cache, l2cache, l3cache, numa or package"},
    {"cpu-set", "LIST", "Use only these cores of each node, such as 0-3,8"},
    {"display-map", nullptr, "Print where each rank will run"},
    {"report-bindings", nullptr, "Print the CPUs that each task really got"},
}};

/// A kind of object in a node's topology.
enum class Level : std::uint8_t { node, package, numa, l3cache, l2cache, l1cache, core, hwthread };

/// How one application's ranks take the CPUs of a node, whatever its topology and however many it gets.
struct BindingPolicy {
    /// In which order a node's ranks take the places that mapping chose.
    enum class Order : std::uint8_t { mapping, fill, span };

    Level map = Level::node;      ///< Ranks are dealt over these objects.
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

/// Names the descriptor from which that srun reads the encoded Placement.
constexpr const char* placement_variable = "SLURM_MUSTER_PLACEMENT";

/// What `muster-place --step FD` reads from FD, encoded: the srun that was given placement options.
struct PlacementCall {
    std::string srun; ///< Its path.
    std::vector<std::string> options;
    std::vector<std::string> command; ///< Empty with --app.
    /// Muster's options by name: srun's own, and those that it has from sbatch or salloc.
    std::map<std::string, std::string> own;
    std::map<std::string, std::string> inherited;
    bool site_has_topology = false;
    MUSTER_FIELDS(srun, options, command, own, inherited, site_has_topology)

    [[nodiscard]] bool given(const std::string& name) const {
        return own.contains(name) || inherited.contains(name);
    }
};

/// One program of MPI_Comm_spawn_multiple. The texts are those of the options; empty if not given.
struct SpawnApplication {
    std::vector<std::string> argv;
    std::uint32_t count = 0;
    std::string directory;   ///< Empty: muster-place's own.
    Environment environment; ///< On top of muster-place's own.
    std::string host;
    std::string hostfile;
    std::string map_by;
    std::string bind_to;
    MUSTER_FIELDS(argv, count, directory, environment, host, hostfile, map_by, bind_to)
};

/// What `muster-place --spawn FD` reads from FD, encoded.
struct SpawnRequest {
    std::vector<SpawnApplication> applications;
    std::vector<Placement> running; ///< The steps whose slots and CPUs are taken.
    std::string srun = "srun";      ///< The path of the srun to start it with.
    MUSTER_FIELDS(applications, running, srun)
};

} // namespace muster
