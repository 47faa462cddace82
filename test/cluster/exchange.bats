# Fences, direct modex and abort. With one rank on each node, every step of a fence crosses the network.

load helpers

setup_file() { start_cluster --nodes 7; }

# NODES RANKS SCENARIO NUMBER [SRUN_OPTION]...
exchange() {
    rm -f empty* collecting* # The marks of an earlier run.
    launch srun --mpi=muster -N"$1" -n"$2" "${@:5}" exchange "$3" "$4"
    assert_success
    assert_output "ok size=$2"
    assert_no_stderr
}

@test "1 to 7 nodes: a collecting fence gives every rank every value" {
    for nodes in 1 2 3 4 5 6 7; do exchange $nodes $((2 * nodes)) collect 256 -m cyclic; done
    assert_clean_logs
}

@test "3n16p: nodes with one rank of a larger step exchange with a full node" {
    exchange 3 16 collect 256 --host=n1:1,n2:14,n3:1
}

@test "1n1p: a rank fences with itself" {
    exchange 1 1 barrier 0
}

@test "2n2p: every fence waits for the last rank, with data or without" {
    exchange 2 2 barrier 0
    exchange 2 2 barrier 1
}

@test "7n7p: every fence waits for the last rank, wherever it is" {
    for late in 0 3 6; do exchange 7 7 barrier $late; done
}

@test "3n8p: a fence waits for a late rank that shares its node" {
    exchange 3 8 barrier 4
}

@test "5n10p: 50 collecting fences in a row each bring their own values" {
    exchange 5 10 rounds 50
}

@test "6n6p: 1000 empty fences in a row" {
    launch srun --mpi=muster -N6 wireup fence 1000
    assert_success
    assert_output_has "ok size=6"
}

@test "5n5p: a collecting fence in which only one rank has a value" {
    exchange 5 5 lone-value 3
}

@test "4n6p: empty values arrive" {
    exchange 4 6 collect 0
}

@test "3n6p: values of 1 MB arrive intact with a fence" {
    exchange 3 6 collect 1048576
}

@test "3n6p: values of 1 MB arrive intact on demand" {
    exchange 3 6 direct 1048576
}

@test "7n14p: every rank reads every value on demand" {
    exchange 7 14 direct 256
}

@test "3n6p: a read waits for a value that is not yet put" {
    exchange 3 6 early-read 5 -m cyclic
}

@test "3n3p: a read of a key that its owner never puts ends, and harms nothing" {
    exchange 3 3 absent-key 2
}

@test "2n3p: a read of a missing key has its own time, although a neighbour asked first" {
    exchange 2 3 second-reader 2 --host=n1:2,n2:1
}

@test "6n12p: subsets that share every node fence at the same time" {
    exchange 6 12 strided 2 --ntasks-per-node=2
}

@test "7n14p: subsets on some of the nodes fence at the same time" {
    exchange 7 14 blocks 3 --ntasks-per-node=2
    exchange 7 14 strided 5 --ntasks-per-node=2
}

@test "3n6p: subsets within a node, and of one rank" {
    exchange 3 6 blocks 2 --ntasks-per-node=2
    exchange 3 6 blocks 1
}

@test "5n10p: a subset fences while the other ranks wait in a fence over all" {
    exchange 5 10 tail 5 --ntasks-per-node=2
}

@test "4n8p: the whole job as a wildcard, and as a list in any order" {
    exchange 4 8 spellings 7 -m cyclic
}

@test "6n12p: each rank is in three fences at once" {
    exchange 6 12 overlapping 3 --ntasks-per-node=2
}

@test "a fence, a connect and a group are barriers after a timeout, on one node and across several" {
    for kind in fence connect group; do
        for shape in 1:3:1 3:3:0 3:6:5; do
            IFS=: read -r nodes tasks late <<< "$shape"
            mkdir -m 777 "$kind$nodes$tasks"
            launch srun --mpi=muster -N"$nodes" -n"$tasks" --chdir="$WORK/$kind$nodes$tasks" timeouts $kind "$late"
            assert_success
            assert_output "ok size=$tasks"
        done
    done
}

@test "2n4p: a fence that a member has finalized without entering is an error for the others" {
    launch srun --mpi=muster -N2 -n4 act init fence 1:sleep=20 1:finalize 1:exit=0 try finalize
    assert_status 1
    assert_output_lacks passed
    assert_output_has failed
    assert_message "rank 1 on node n1" "after finalizing, while other ranks wait for it"
}

@test "3n12p: values of random sizes are put, overwritten and read" {
    for seed in 1 2; do
        launch srun --mpi=muster -N3 -n12 values random $seed
        assert_success
        assert_output "ok size=12"
    done
}

@test "7n56p: a wire-up like MPI's, with a collecting fence and with direct modex" {
    for mode in full direct; do
        launch srun --mpi=muster -N7 --ntasks-per-node=8 wireup $mode 256
        assert_success
        assert_output_has "ok size=56"
    done
}

@test "3n6p: Open MPI starts with direct modex" {
    OMPI_MCA_pmix_base_async_modex=1 OMPI_MCA_pmix_base_collect_data=0 \
        launch srun --mpi=muster -N3 -n6 hello-openmpi brief
    assert_success
    assert_output_has "ok size=6"
}

@test "3n6p: MPI_Abort ends the step with its code" {
    launch srun --mpi=muster -N3 --ntasks-per-node=2 abort-openmpi 3 42
    assert_status 42
    assert_message "rank 3" n2
}

@test "3n3p: MPI_Abort in Open MPI 5 ends the step with its code" {
    need_program abort-openmpi5
    launch srun --mpi=muster -N3 abort-openmpi5 0 7
    assert_status 7
    assert_message "rank 0" n1
}
