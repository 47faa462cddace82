# Muster reads and sets srun's options in place: srun alone parses them, and runs once.
load helpers
load differential

setup_file() { start_cluster --nodes 3 --cpus 4; }

in_job() { launch salloc -Q -N3 --exclusive "$@"; }

@test "srun is executed once, with or without placement" {
    echo '-n 2 true' > apps
    for options in '--mpi=muster true' '--muster true' '--host=n2,n1 true' --app=apps; do
        read -ra words <<< "$options"
        in_job env SLURM_MPI_TYPE=pmi2 strace -qq -e trace=execve -e signal=none -o trace srun "${words[@]}"
        assert_success
        assert_equal 1 "$(grep -c execve trace)"
    done
}

@test "a step that does not use Muster is left as it is, beside another plugin's switch" {
    cc -shared -fPIC -I"${MUSTER_TEST_SLURM:-/usr}/include" -o switch.so "$BATS_TEST_DIRNAME/programs/spank/switch.c"
    echo "required $WORK/switch.so" >> "$CLUSTER_FILES/etc/plugstack.conf"
    launch srun --tiny-switch echo --app x
    assert_output '--app x'
    launch srun --tiny-switch --host=n2 echo --app x
    assert_output '--app x'
    echo '-n 1 echo app' > apps
    in_job srun --app apps --tiny-switch
    assert_output app
}

@test "values are read as srun reads them" {
    launch srun -J --mpi=none --muster printenv SLURM_JOB_NAME MUSTER_FABRIC_COORD
    assert_output $'--mpi=none\n0,0,0'
    launch srun --mpi=muster --comment --async printenv MUSTER_FABRIC_COORD
    assert_output 0,0,0
    launch srun --comment --muster sh -c 'echo ${MUSTER_FABRIC_COORD-plain}'
    assert_output plain
    in_job srun --mpi=muster -n1 -D/var keys app={0,1,2}:wdir : -n1 true : -n1 --chd /usr true
    assert_output '0 /var /var /usr'
}

@test "an srun in a task gets Muster however its own step asked for it" {
    for option in --mpi=muster --muster --host=n1; do
        in_job srun $option -N1 -n1 srun --overlap -N2 -n2 hello-openmpi brief
        assert_output_has "ok size=2"
    done
}

@test "a cli_filter can choose Muster" {
    start_cluster --nodes 1 --conf CliFilterPlugins=user_defaults
    [[ -e $(find "${MUSTER_TEST_SLURM:-/usr}"/lib* -name cli_filter_user_defaults.so) ]] || missing cli_filter/user_defaults
    inside sh -c 'mkdir ~/.slurm && echo srun:*:mpi=muster > ~/.slurm/defaults'
    launch srun -N1 -n2 hello-mpich brief
    assert_output_has "ok size=2"
}

@test "a debugger's table has the placed hosts and the real programs" {
    printf '%s\n' '-n 1 --host n3 true' '-n 2 --host n1:2 whereami' > apps
    # srun prints the table, and leaves the tasks stopped for the debugger.
    script debug << 'END'
srun --debugger-test "$@" 2> table &
until grep -q task:2 table; do sleep 0.1; done
scancel --signal=CONT "$SLURM_JOB_ID.0"
wait $!
END
    table() { sed -En 's/.*task:([0-9]+), host:([a-z0-9]+), pid:[1-9][0-9]*, executable:(.*)/\1 \2 \3/p' table | xargs; }
    in_job ./debug --host=n2:2,n1 whereami
    assert_nodes 'n2 n2 n1'
    assert_equal '0 n2 whereami 1 n2 whereami 2 n1 whereami' "$(table)"
    rm table
    in_job ./debug --app=apps
    assert_nodes 'n1 n1'
    assert_equal '0 n3 true 1 n1 whereami 2 n1 whereami' "$(table)"
}

@test "an unwritable TMPDIR gives way to /tmp, as it does in Slurm" {
    TMPDIR=/usr launch srun --mpi=muster -N2 hello-openmpi brief
    assert_success
    assert_output_has "ok size=2"
}

@test "a placement that would ask the wrong cluster is refused" {
    launch srun -M other --host=n1 true
    assert_message --clusters=other
    in_job srun -M other --bind-to=core true
    assert_message --clusters=other
}

@test "srun's own options lay a step out the same under Muster as without" {
    combinations 60 << 'END' | assert_same_as_plain_srun 35 salloc -Q -N3 --exclusive
|-n1|-n2|-n3|-n5|-n7|--ntasks-per-node=2
||-N1|-N2|-N2-3|-r1 -N2|-w n[2-3]|-x n1
||-c2|--exact|-O|--overlap
||-m block|-m cyclic|-m plane=2|-m block,pack
||--propagate=NOFILE|--propagate=NONE|--export=PATH
END
}

@test "beside a placement option, each of srun's own is honoured or refused by name" {
    local -A honoured=(
        [-n4]='n1 n2 n3 n1' [-N2 -n3]='n1 n2 n1' [-N1-2 -n3]='n1 n2 n1' ['-w n[2-3] -n3']='n2 n3 n2' [-x n2 -n3]='n1 n3 n1'
        [--ntasks-per-node=1]='n1 n2 n3' [-c3]='n1 n2 n3' [-c2 -n4 --exact]='n1 n2 n3 n1' [-O -N1 -n5]='n1 n1 n1 n1 n1'
        [--cpu-bind=none -n2]='n1 n2' [--exclusive -n2]='n1 n2' [--overlap -n2]='n1 n2' [--threads-per-core=1 -n2]='n1 n2'
    )
    for options in "${!honoured[@]}"; do
        read -ra words <<< "$options"
        in_job srun --map-by=node "${words[@]}" whereami
        assert_nodes "${honoured[$options]}"
    done
    for option in --relative=1 --ntasks-per-socket=1 --ntasks-per-core=1 --hint=memory_bound --distribution=cyclic \
        --distribution=block:block; do
        in_job srun --map-by=node $option touch ran
        assert_failure
        assert_message "$option" || assert_message "${option%=*}"
        [[ ! -e ran ]]
    done
}
