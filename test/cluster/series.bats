# Clients of every series of OpenPMIx, on a shim of every series.

load helpers

setup_file() { start_cluster --nodes 2; }

need_series() { need_conda openmpi414 openmpi5 pmix6; }

# SERIES: until the end of the test, the shim loads that library.
shim_of_series() {
    need_series
    start_cluster --nodes 2
    wrap_shim "exec /run/cluster/bin/series $1" MUSTER_CONDA="$MUSTER_CONDA"
}

passes() { # SERIES COMMAND...
    launch srun --mpi=muster -N2 --ntasks-per-node=2 series "$@"
    assert_success
    assert_output_has "ok size=4"
    assert_no_stderr
}

serves_every_client() {
    for client in 3 4 5 6; do
        passes $client values random $client
        passes $client wireup direct 256
        launch srun --mpi=muster -N2 -n3 series $client maps
        assert_lines $'0 n1=0,1 n2=2\n1 n1=0,1 n2=2\n2 n1=0,1 n2=2'
        for service in ranges events; do passes $client services $service; done
        ((client == 3)) || passes $client services groups
    done
    passes 3,4,5,6 services ranges
    launch srun --mpi=muster -N1 -n4 series 3,4,5,6 act init log=3 finalize
    assert_equal "xxx xxx xxx xxx" "$(xargs <<< "$stderr")"
    launch srun --mpi=muster -N2 -n3 session-openmpi5
    assert_lines $'world has 3\neven has 2\nodd has 1'
}

@test "the tests' libraries are of the series that they stand for" {
    need_series
    for client in 3 5 6; do
        launch series $client values version 0
        assert_matches "^(OpenPMIx )?$client\." "$output"
    done
}

@test "a shim with the system's OpenPMIx serves clients of series 3 to 6" {
    need_series
    serves_every_client
}

@test "a shim with OpenPMIx 5 serves clients of series 3 to 6" {
    shim_of_series 5
    launch muster doctor
    assert_matches "ok +shim +Muster .* with OpenPMIx 5" "$output"
    serves_every_client
}

@test "a shim with OpenPMIx 6 serves clients of series 3 to 6" {
    shim_of_series 6
    launch muster doctor
    assert_matches "ok +shim +Muster .* with OpenPMIx 6" "$output"
    serves_every_client
}

@test "2n12p: clients of all series on each node put, overwrite and read values of random sizes" {
    need_series
    for seed in 1 2 3; do
        launch srun --mpi=muster -N2 -n12 series 3,4,5,6,4 values random $seed
        assert_success
        assert_output "ok size=12"
    done
    PMIX_MCA_gds='hash' passes 3,4 values random 4
}

@test "clients that map the shared store never read an old value, also alone on a node or among several programs" {
    need_series
    pkg-config --max-version=4.99 pmix || skip "the system's OpenPMIx has no such store"
    for seed in 1 2 3; do passes 3,4 values mapped $seed; done
    printf '%s\n' '0 values mapped 4' '1 series 3 values mapped 4' > programs
    launch srun --mpi=muster -N2 -n2 --multi-prog programs
    assert_output "ok size=2"
}

@test "the shared store grows with what is put, not with how often it is committed" {
    need_series
    passes 3 values growing 16000
}

@test "a client of series 3 whose files cannot be written is refused by name" {
    need_series
    launch srun --mpi=muster -N1 -n1 sh -c 'store=${PMIX_DSTORE_21_BASE_PATH%/*}; touch $store/v3; exec series 3 act init'
    assert_failure
    assert_message "rank 0 on node n1 has OpenPMIx 3" PMIX_MCA_gds=hash
}

@test "values of each type pass between all series" {
    need_series
    passes 3,4,5,6 values types 0
    passes 4,3,3,5 values types 0
}

@test "each task runs clients of several series in turn" {
    need_series
    launch srun --mpi=muster -N2 -n4 bash -c 'for s in 4 3 5 4 3 6; do series $s values random $s || exit; done'
    assert_success
    assert_equal 6 "$(grep -c "ok size=4" <<< "$output")"
}

@test "Open MPI 4.1.4 with its own OpenPMIx 3 communicates, spawns and aborts" {
    need_program hello-openmpi414
    for tasks in 2 5; do
        launch srun --mpi=muster -N2 -n$tasks hello-openmpi414 brief
        assert_success
        assert_output_has "ok size=$tasks"
    done
    launch salloc --quiet -N2 --exclusive srun --mpi=muster -N1 -n2 spawner-openmpi414 2
    assert_success
    assert_output_has "ok universe"
    launch srun --mpi=muster -N2 -n4 abort-openmpi414 3 42
    assert_status 42
    assert_message "rank 3"
}

@test "a client of an unknown format is refused by name" {
    launch srun --mpi=muster -N1 -n1 bash -c 'unset "${!PMIX_SERVER_URI3@}" "${!PMIX_SERVER_URI4@}" \
        "${!PMIX_SERVER_URI5@}" "${!PMIX_SERVER_URI6@}"; exec act init'
    assert_failure
    assert_message "rank 0 on node n1" 'the format "v21"'
}
