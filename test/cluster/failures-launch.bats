# The launch fails on one node, while the ranks of the other wait for it.

load helpers
load mishaps

setup_file() {
    start_cluster --nodes 2 --cpus 2
    cc -shared -fPIC -I"${MUSTER_TEST_SLURM:-/usr}/include" -o "$CLUSTER_FILES/bin/saboteur.so" \
        "$BATS_TEST_DIRNAME/programs/spank/saboteur.c"
}

launch_waiting_ranks() { launch srun --mpi=muster -N2 -n4 "$@" act init fence finalize; }

# POSITION HOOK NODE: POSITION is sed's "i" to come before Muster in plugstack.conf, or "a" for after.
sabotage() {
    sed -i -e '/saboteur/d' "$CLUSTER_FILES/etc/plugstack.conf"
    sed -i -e "1$1 required /run/cluster/bin/saboteur.so $2 $3" "$CLUSTER_FILES/etc/plugstack.conf"
}

@test "the program is missing on one node" {
    inside --node n1 cp /run/cluster/bin/act /tmp
    launch srun --mpi=muster -N2 -n4 /tmp/act init fence finalize
    inside --node n1 rm /tmp/act
    assert_status 2
    assert_message "on node n2 exited with status 2 before initializing"
}

@test "--output cannot be written on one node" {
    mkdir -m 777 n1
    touch n2 # Newer releases of Slurm would make a directory that is missing.
    launch_waiting_ranks --output=%N/out
    assert_failure
    assert_message "node n2"
}

@test "the task prolog fails on one node" {
    script prolog <<< '[[ $SLURMD_NODENAME == n1 ]] || kill -KILL $PPID'
    launch_waiting_ranks --task-prolog="$WORK/prolog"
    assert_failure
    assert_message "on node n2" "before initializing"
}

@test "task 0 dies before it starts the shim" {
    sabotage i first_task n2
    launch_waiting_ranks
    assert_failure
    assert_message "the tasks on node n2 failed to start"
}

@test "a later plugin fails each hook on one node" {
    for hook in init_post_opt user_init task_post_fork task_init_privileged task_init; do
        sabotage a $hook n2
        launch_waiting_ranks
        assert_failure
        assert_message "node n2"
    done
}

@test "an earlier plugin fails the launch before Muster has seen the step, which only the timeout reveals" {
    set_plugstack timeout=4
    for hook in init init_post_opt; do
        sabotage i $hook n2
        launch_waiting_ranks
        assert_failure
        assert_message "node n2"
    done
}

@test "slurmd is not running on one node" {
    start_cluster --nodes 2 --cpus 2 --conf MessageTimeout=2
    start_launch step salloc --quiet -N2 -n4 sh -c \
        'act mark=up await=go; srun --mpi=muster act init fence finalize'
    eventually test -e up.0
    signal_on n2 slurmd KILL
    finish_step
    as_root_on n2 slurmd -N n2 &> /dev/null
    assert_failure
    assert_message "node n2"
}
