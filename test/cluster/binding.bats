# The masks that the kernel really gives to tasks, on nodes that are this machine, with task/affinity.
load helpers

setup_file() { start_cluster --nodes 2 --cpus "$(nproc)" --conf TaskPlugin=task/affinity; }

@test "each task has the mask of the plan, and reports it" {
    (($(nproc) > 1)) || missing "a second CPU"
    printf 'rank 0=n2 slot=1\nrank 1=n1 slot=0-1\nrank 2=n2 slot=0\n' > ranks
    printf '%s\n' '-n 1 --host n2 whereami' '-n 1 --host n2 whereami' > apps
    script compare << 'END'
[[ $* == *--app* ]] || command=whereami
muster plan --json "$@" > plan && srun --report-bindings "$@" $command
END
    for options in '--host=n2:2,n1:2 --bind-to=hwthread' '--map-by=node --bind-to=core' '--rankfile=ranks --map-by=:HWTCPUS' \
        '--map-by=ppr:1:node:PE=2:HWTCPUS' '-n2 --cpu-set=1 --map-by=hwthread' '--app=apps --bind-to=hwthread' \
        '--host=n1:3 -O --bind-to=hwthread:overload-allowed' '-n2 -c2 --bind-to=hwthread'; do
        read -ra words <<< "$options"
        launch salloc -Q -N2 --exclusive ./compare "${words[@]}"
        assert_success
        assert_lines "$(jq -r '.ranks[] | "\(.rank) \(.node) \(.cpus)"' plan)"
        assert_lines "$(awk '/is bound/ { print $3, $5, $10 }' <<< "$stderr")"
    done
}

@test "without a binding option, Slurm's binding stays" {
    launch salloc -Q -N1 --exclusive srun --mpi=none -n2 --cpu-bind=map_cpu:1,0 whereami
    local expected=$output
    launch salloc -Q -N1 --exclusive srun --host=n1:2 --cpu-bind=map_cpu:1,0 --report-bindings whereami
    assert_lines "$expected"
    assert_stderr_has 'muster: rank 0 on n1 is bound to CPUs 1 ['
}

@test "binding stays within the CPUs that Slurm granted" {
    script job << 'END'
srun --mpi=none whereami
srun --bind-to=hwthread whereami
srun --bind-to=none whereami
END
    # The outer job takes the node's first CPU.
    launch salloc -Q -w n1 -n1 env -u SLURM_JOB_ID -u SLURM_JOBID salloc -Q -w n1 -n1 ./job
    assert_success
    assert_equal "${lines[0]} ${lines[0]}" "${lines[1]} ${lines[2]}"
    [[ ${lines[0]} != '0 n1 0' ]]
}

@test "a binding that Slurm's own counts vouch for needs no probe step" {
    start_cluster --nodes 1 --cpus 1 --conf SlurmdParameters=shutdown_on_reboot # In place of config_overrides.
    launch salloc -Q -N1 --exclusive srun --bind-to=core --report-bindings printenv SLURM_STEP_ID
    assert_output 0
    assert_message 'rank 0 on n1 is bound to CPUs'
}
