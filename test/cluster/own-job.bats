# Outside a job, a placement that depends on the nodes gets its job first. That must be as srun's own.
load helpers

setup_file() { start_cluster --nodes 2 --cpus 2; }

# Options that make the plugin ask for the job.
FIRST=(-n1 --map-by=ppr:1:package)

job_is() { [[ $(inside squeue --noheader --name=subject --format=%T) == "$1" ]]; }
signal_srun() { inside pkill "-$1" --oldest --full '^srun -J subject'; }

@test "the job has srun's options, its tasks' variables and its exit status" {
    script report << 'END'
env | grep -E '^SLURM_(JOB_(NAME|NUM_NODES|PARTITION|CPUS_PER_NODE|NODELIST|USER)|SUBMIT_.*|CLUSTER_NAME|NNODES)=' | sort
squeue --noheader --format='%j %l %k %C' --job "$SLURM_JOB_ID"
exit 7
END
    local options=(-t5 --comment=note -w n2 ./report)
    launch srun --exclusive -n1 "${options[@]}"
    local plain=$output
    launch srun "${FIRST[@]}" "${options[@]}"
    assert_status 7
    assert_output "$plain"
    assert_equal 'ExitCode=7:0 ExitCode=7:0' "$(inside scontrol show job | grep -o '\<ExitCode=.*' | tail -n 2 | xargs)"
}

@test "a job that waits says so, and a signal withdraws it" {
    start_launch holder salloc -Q -N2 --exclusive sh -c 'touch held; until [ -e done ]; do sleep 0.1; done'
    eventually test -e held
    for signal in INT TERM; do
        start_launch waiter env --default-signal srun -J subject "${FIRST[@]}" touch ran
        eventually grep -q 'queued and waiting' waiter.err
        signal_srun $signal
        finish_launch waiter
        assert_failure
        eventually job_is ''
    done
    launch srun --immediate "${FIRST[@]}" touch ran
    assert_failure
    launch srun --test-only "${FIRST[@]}" touch ran
    assert_stderr_has 'to start at'
    touch "done"
    finish_launch holder
    [[ ! -e ran ]]
}

@test "the job ends with an srun that is killed, or that refuses the placement" {
    start_launch step srun -J subject "${FIRST[@]}" sh -c 'touch started; sleep 60'
    eventually test -e started
    signal_srun KILL
    finish_launch step
    eventually job_is ''
    launch srun -J subject -N1 --map-by=slot:PE=999 true
    assert_failure
    eventually job_is ''
}

@test "Ctrl-C ends a probe that gets no answer" {
    script prolog <<< '[[ -z $MUSTER_PROBE ]] || { touch "${0%/*}/probing"; sleep 20; }'
    start_cluster --nodes 1 --conf TaskProlog=/run/cluster/work/prolog
    cp "$OLDPWD/prolog" "$CLUSTER_FILES/work"
    chmod 1777 "$CLUSTER_FILES/work"
    start_launch step env --default-signal srun -J subject "${FIRST[@]}" touch ran
    eventually test -e "$CLUSTER_FILES/work/probing"
    signal_srun INT
    finish_launch step
    assert_message interrupted
    [[ ! -e ran ]]
}
