# Steps in which the ranks cannot all be told where the others are. rankmem=0 makes every step such a one.

load helpers

setup_file() { start_cluster --nodes 3; }

all_ranks_say() { # TEXT COMMAND...
    printf '%s\n' n1 n1 n2 n2 n3 n3 n1 > layout
    SLURM_HOSTFILE=layout launch srun --mpi=muster -n7 -m arbitrary "${@:2}"
    assert_success
    assert_equal "$1" "$(cut -d' ' -f2- <<< "$output" | sort -u)"
}

@test "hosts, peers and the keys that a client asks for come from the plan" {
    need_conda openmpi414 openmpi5 pmix6
    set_plugstack rankmem=0
    for client in 3 4 5 6; do all_ranks_say "n1=0,1,6 n2=2,3 n3=4,5" series $client maps; done
    for client in 4 5 6; do
        all_ranks_say "1 1 3 0 2,3 2 n1 n1 n1,n2,n3 raw:0,1,6;2,3;4,5" series $client keys --ask 3:{local_rank,node_rank,global_rank,appnum} \
            node=n2:{local_peers,local_size} 0:hostname 6:hostname job:{node_list,proc_map}
    done
}

@test "a rank's keys are there before it has initialized" {
    set_plugstack rankmem=0
    launch srun --mpi=muster -N2 --ntasks-per-node=2 sh -c '[ $SLURM_PROCID != 0 ] || exec keys --ask 2:local_rank node=n2:local_peers'
    assert_success
    assert_output "0 0 2,3"
}

@test "MPICH's map of nodes is registered" {
    all_ranks_say "(vector,(0,3,2))" keys job:anl_map
}

@test "Open MPI reorders a graph without being told where all ranks are" {
    need_program reorder-openmpi5
    set_plugstack rankmem=0
    for mpi in openmpi openmpi5 openmpi414; do
        launch srun --mpi=muster -N3 -n7 reorder-$mpi
        assert_success
        assert_output "ring of 7"
    done
}

@test "Open MPI's choice of reordering is left alone within the budget, and if the user has made it" {
    launch srun --mpi=muster -N3 printenv OMPI_MCA_topo
    assert_output ""
    set_plugstack rankmem=0
    OMPI_MCA_topo=basic launch srun --mpi=muster -N1 printenv OMPI_MCA_topo
    assert_output basic
}
