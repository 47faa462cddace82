# Steps of many nodes, and of many tasks. They take the whole machine for a while.

load ../cluster/helpers

setup_file() { start_cluster --nodes 20 --cpus 206 --conf MaxTasksPerNode=1024; }

@test "20 nodes: fences of all and of subsets pass through the tree's inner nodes" {
    for scenario in "collect 1000" "direct 100" "barrier 39" "barrier 2" "strided 3" "overlapping 2"; do
        rm -f empty* collecting*
        # shellcheck disable=SC2086 # Two words.
        launch srun --mpi=muster -N20 --ntasks-per-node=2 exchange $scenario
        assert_success
        assert_output "ok size=40"
    done
    launch srun --mpi=muster -N20 --ntasks-per-node=2 values random 1
    assert_output "ok size=40"
}

@test "20 nodes: a timeout is withdrawn through an inner node" {
    launch srun --mpi=muster -N20 timeouts fence 8
    assert_success
    assert_output "ok size=20"
}

@test "600 tasks on one node" {
    launch --limit 120 srun --mpi=muster -N1 -n600 --overcommit wireup full 256
    assert_success
    assert_output_has "ok size=600"
}

@test "4,120 tasks wire up, and know where each other are" {
    script task << 'END'
((SLURM_PROCID % 1000)) || series "$CLIENTS" keys --ask 3000:{hostname,local_rank} node=n20:local_leader
exec wireup full 64
END
    need_conda openmpi5
    CLIENTS=4,5,5 launch --limit 400 srun --mpi=muster -N20 -n4120 ./task
    assert_success
    assert_output_has "ok size=4120"
    assert_equal 5 "$(grep -c ' n15 116 3914$' <<< "$output")"
}
