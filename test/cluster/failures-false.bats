# What looks like a failure, but must not end a step.

load helpers
load mishaps
setup_file() { start_cluster --nodes 3 --cpus 2; }

@test "3n3p: a slow rank is named once, and waited for beyond the timeout" {
    set_plugstack timeout=10
    start_launch step --limit 120 srun --mpi=muster -N3 act 1:await=go init fence finalize
    eventually --limit 90 grep -q muster: step.err
    finish_step
    assert_success
    assert_message "after 30 s" "waiting for rank 1 on node n2"
}

@test "2n2p: a batch job is suspended for longer than the timeout" {
    set_plugstack timeout=4
    start_step 2 sbatch --quiet -N2 --output=log --wrap \
        'srun --mpi=muster act init mark=up 1:await=go fence finalize; echo "status $?"'
    as_root_on head scontrol suspend "$(the_job)"
    sleep 8
    as_root_on head scontrol resume "$(the_job)"
    finish_step
    eventually grep -q status log
    assert_equal "status 0" "$(grep -e muster: -e status log)"
}

@test "2n2p: a node is stopped for longer than the timeout, with more data on its way than its buffers hold" {
    set_plugstack timeout=3
    start_step 2 srun --mpi=muster -N2 act init put=16000000 fence mark=up await=go fence=collect get=0 get=1 finalize
    signal_on n1 muster-shim STOP
    touch go
    sleep 8
    signal_on n1 muster-shim CONT
    finish_step
    assert_success
    assert_no_message
}

@test "2n2p: srun is stopped, as by Ctrl-Z, and the ranks go on meanwhile" {
    set_plugstack timeout=3
    start_step 2 srun --mpi=muster -N2 act init mark=up await=go put=10 get=0 get=1 fence finalize mark=done
    signal_on head srun STOP
    sleep 4
    touch go
    eventually marks_are "done" 2
    signal_on head srun CONT
    finish_step
    assert_success
    assert_no_message
}

@test "2n4p: signals that the ranks survive leave the step alone" {
    start_step 4 srun --mpi=muster -N2 -n4 act survive init mark=up await=go fence finalize
    inside scancel --signal=USR1 "$(the_job).0"
    inside scancel --signal=TERM "$(the_job).0"
    eventually marks_are term 4
    finish_step
    assert_success
    assert_no_message
}

@test "2n2p: a failure after a mere SIGTERM from Slurm still ends the step" {
    start_step 2 srun --mpi=muster -N2 act 0:survive init fence mark=up await=never
    inside scancel --signal=TERM "$(the_job).0"
    finish_launch step
    assert_status 143
    assert_message "rank 1 on node n2 was killed by signal 15"
}

@test "3n6p: tasks that never use PMIx end at different times and in different ways" {
    launch srun --mpi=muster -N3 -n6 act 0:exit=0 2:exit=3 3:exit=0 sleep=1500 mark=late
    assert_status 3
    assert_no_message
    marks_are late 3
}

@test "2n4p: each task runs several programs in turn" {
    launch srun --mpi=muster -N2 -n4 bash -ec \
        'act init fence finalize; act 1:sleep=700 init put=100 fence=collect get=1 get=2 finalize
         hello-openmpi; hello-openmpi'
    assert_success
    assert_no_stderr
    assert_clean_logs
}

@test "2n2p: collected values outlast their node, and other requests to it are answered" {
    launch srun --mpi=muster -N2 act init put=1000 fence=collect 1:finalize 1:mark=gone 1:exit=0 \
        await=gone.1 sleep=1000 get=1 miss=1 finalize
    assert_success
    assert_no_message
}

@test "3n3p: a request to a finished node that the asker has never called is answered" {
    launch srun --mpi=muster -N3 act init 1:finalize 1:mark=gone 1:exit=0 await=gone.1 sleep=1000 miss=1 finalize
    assert_success
    assert_no_message
}
