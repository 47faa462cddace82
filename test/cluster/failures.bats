# A rank or a helper fails: the step ends with one line and the right status.

load helpers
load mishaps
setup_file() { start_cluster --nodes 3 --cpus 2; }

@test "3n6p: MPI_Abort's code is srun's status, and a code that is not 0 never becomes 0" {
    for code_and_status in 7:7 0:0 256:1; do
        launch srun --mpi=muster -N3 -n6 abort-openmpi 3 "${code_and_status%:*}"
        assert_status "${code_and_status#*:}"
        assert_message "rank 3 on node n2 aborted with code ${code_and_status%:*}"
    done
}

@test "3n6p: ranks that all abort at once give one line" {
    launch srun --mpi=muster -N3 -n6 act init fence abort=-1,why
    assert_status 255
    assert_message "aborted with code -1: why"
}

@test "3n3p: a rank that dies alone on its node ends the step, with SIGTERM and then SIGKILL" {
    launch srun --mpi=muster -N3 -n3 act survive init fence 1:raise=11 await=never
    assert_status 139
    assert_message "rank 1 on node n2 was killed by signal 11"
    [[ -e term.0 && -e term.2 ]]
}

@test "2n4p: a rank that is killed, or terminated, by anybody but Slurm ends the step" {
    for signal in 9 15; do
        launch srun --mpi=muster -N2 -n4 act init fence 3:raise=$signal await=never
        assert_status $((128 + signal))
        assert_message "rank 3 on node n2 was killed by signal $signal"
    done
}

@test "2n4p: a rank that exits without finalizing gives its status, or 1 for 0" {
    for code_and_status in 5:5 0:1; do
        launch srun --mpi=muster -N2 -n4 act init fence "2:exit=${code_and_status%:*}" await=never
        assert_status "${code_and_status#*:}"
        assert_message "rank 2 on node n2 exited with status ${code_and_status%:*} without finalizing"
    done
}

@test "2n2p: a slow task epilog does not hide how the rank died" {
    script epilog <<< 'sleep 1.5'
    launch srun --mpi=muster -N2 --task-epilog="$WORK/epilog" act init fence 1:raise=6 await=never
    assert_status 134
    assert_message "rank 1 on node n2 was killed by signal 6"
}

@test "2n2p: a program that dies behind a wrapper ends the step, and stubborn ones behind wrappers end too" {
    launch srun --mpi=muster -N2 bash -c 'act survive init fence 1:raise=9 await=never; sleep 60'
    assert_status 1
    assert_message "rank 1 on node n2 ran a program that ended without finalizing"
    [[ -e term.0 ]]
}

@test "a rank exits before init, before the others begin to wait" {
    launch srun --mpi=muster -N1 -n2 act 1:mark=gone 1:exit=0 await=gone.1 sleep=500 init fence
    assert_status 1
    assert_message "rank 1 on node n1 exited with status 0 before initializing"
    launch srun --mpi=muster -N3 -n3 act 0:mark=gone 0:exit=4 await=gone.0 sleep=1000 init fence
    assert_status 4
    assert_message "rank 0 on node n1 exited with status 4 before initializing"
}

@test "a rank exits before init, after the others have begun to wait" {
    launch srun --mpi=muster -N3 -n3 act 2:await=up.0 2:sleep=500 2:exit=0 init mark=up fence
    assert_status 1
    assert_message "rank 2 on node n3 exited with status 0 before initializing"
    rm up.*
    launch srun --mpi=muster -N2 -n4 act 2:await=up.0 2:sleep=500 2:raise=9 init mark=up fence
    assert_status 137
    assert_message "rank 2 on node n2 was killed by signal 9" "before initializing"
}

@test "2n4p: a rank exits before MPI_Init" {
    launch srun --mpi=muster -N2 -n4 bash -c '((SLURM_PROCID == 1)) || exec hello-openmpi'
    assert_status 1
    assert_message "rank 1 on node n1 exited with status 0 before initializing"
}

@test "2n2p: a rank finalizes and exits while another waits for it in a fence" {
    launch srun --mpi=muster -N2 act init fence 0:fence finalize
    assert_status 1
    assert_message "rank 1 on node n2 exited with status 0 after finalizing"
}

@test "3n3p: a rank finalizes inside a fence that its node has yet to relay" {
    launch srun --mpi=muster -N3 act init fence 0:enter 1:sleep=500 1:fence 2:fence finalize
    assert_status 1
    assert_message "rank 0 on node n1 exited with status 0 after finalizing"
}

@test "3n6p: a shim is killed" {
    start_step 6 srun --mpi=muster -N3 -n6 act survive init fence mark=up await=never
    signal_on n2 muster-shim KILL
    finish_launch step
    assert_failure
    assert_message "the shim on node n2 has died"
    [[ -e term.0 && -e term.2 ]]
}

@test "3n6p: the coordinator is killed" {
    start_step 6 srun --mpi=muster -N3 -n6 act survive init fence mark=up await=never
    signal_on head muster-coordinator KILL
    finish_launch step
    assert_failure
    assert_message "coordinator was killed"
    marks_are term 6
}

@test "2n2p: a rank signals its whole process group" {
    launch srun --mpi=muster -N2 bash -c \
        'act init fence mark=up await=never & act await=up.0 await=up.1 0:await=never; kill -KILL 0'
    assert_status 137
    assert_message "node n2"
}

@test "2n4p: a rank is killed for memory" {
    need_cgroups
    start_cluster --nodes 2 --cpus 2 --cgroups --conf ProctrackType=proctrack/cgroup --conf TaskPlugin=task/cgroup \
        --conf SelectTypeParameters=CR_CPU_Memory --file cgroup.conf=ConstrainRAMSpace=yes \
        --file cgroup.conf=ConstrainSwapSpace=yes
    launch srun --mpi=muster -N2 -n4 --mem=100M act init fence 3:gorge=400 await=never
    assert_status 137
    assert_message "rank 3 on node n2 was killed by signal 9"
}
