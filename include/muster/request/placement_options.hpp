#pragma once

#include <array>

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
     "Distribute ranks over slot, node, an object such as package, ppr:N:OBJECT, seq or device=NAME"},
    {"rank-by", "POLICY", "Number the ranks by slot, node, fill or span"},
    {"bind-to", "OBJECT",
     "Bind each rank to none, hwthread, core, l1cache, l2cache, l3cache, numa or package"},
    {"cpu-set", "LIST", "Use only these cores of each node, such as 0-3,8"},
    {"display-map", nullptr, "Print where each rank will run"},
    {"report-bindings", nullptr, "Print the CPUs that each task really got"},
}};

} // namespace muster
