# Every way to ask for Muster and to shape a step, with real MPI programs; and steps that do not ask for it.

load helpers

setup_file() { start_cluster --nodes 4 --cpus 4; }

# For an empty environment, in which there is no PATH and Open MPI 5 misses HOME.
BARE_HELLO=(/usr/bin/env HOME=/run/cluster/home/alice /run/cluster/bin/hello-openmpi)

# The ranks of `hello` make one world with one key, and are on these nodes in rank order.
assert_world() { # NODE...
    assert_success
    assert_equal "$(for ((rank = 0; rank < $#; rank++)); do echo "$rank/$#"; done)" \
        "$(awk '{ print $2 "/" $4 }' <<< "$output")"
    assert_equal "$*" "$(awk '{ print $8 }' <<< "$output" | xargs)"
    assert_matches '^[0-9a-f]{16}-[0-9a-f]{16}$' "$(awk '{ print $12 }' <<< "$output" | sort -u)"
    assert_output_lacks "coordinates none"
}

assert_applications() { assert_equal "$*" "$(awk '{ print $6 }' <<< "$output" | xargs)"; }

# Like `launch`, for the batch script on standard input.
submit() { # [SBATCH_OPTION]...
    script job
    launch sbatch --quiet --wait --output=job.out "$@" job
    output=$(< job.out)
    echo "$output"
}

@test "2n4p: --mpi=muster with the system's Open MPI, silently" {
    launch srun --mpi=muster -N2 --ntasks-per-node=2 hello-openmpi
    assert_world n1 n1 n2 n2
    assert_no_stderr
    assert_clean_logs
}

@test "4n8p: Open MPI 5, silently" {
    need_program hello-openmpi5
    launch srun --mpi=muster -N4 --ntasks-per-node=2 hello-openmpi5
    assert_world n1 n1 n2 n2 n3 n3 n4 n4
    assert_no_stderr
}

@test "1n1p: a world of one" {
    launch srun --mpi=muster hello-openmpi
    assert_world n1
}

@test "--mpi=list names muster" {
    launch srun --mpi=list
    assert_matches muster "$output$stderr"
}

@test "each way to ask for Muster works bare" {
    for command in "srun --muster" "env SLURM_MPI_TYPE=muster srun" "srun --mpi=muster --muster"; do
        # shellcheck disable=SC2086 # Several words.
        launch $command -N2 hello-openmpi
        assert_world n1 n2
    done
}

@test "each way to ask for Muster works inside salloc" {
    for command in "srun --mpi=muster" "srun --muster" "env SLURM_MPI_TYPE=muster srun"; do
        # shellcheck disable=SC2086 # Several words.
        launch salloc --quiet -N2 $command hello-openmpi
        assert_world n1 n2
    done
    launch salloc --quiet -N2 --muster srun hello-openmpi
    assert_world n1 n2
}

@test "each way to ask for Muster works inside sbatch" {
    submit -N2 <<'END'
srun --mpi=muster hello-openmpi > mpi
srun --muster hello-openmpi > option
SLURM_MPI_TYPE=muster srun hello-openmpi > variable
END
    for way in mpi option variable; do
        output=$(< $way)
        assert_world n1 n2
    done
}

@test "#SBATCH --muster holds for each srun, unless that says otherwise" {
    submit -N2 <<'END'
#SBATCH --muster
srun hello-openmpi
srun --muster=off printenv MUSTER_FABRIC_COORD > off 2> /dev/null
srun --mpi=pmi2 printenv MUSTER_FABRIC_COORD > other 2> /dev/null
printenv MUSTER_FABRIC_COORD PMIX_NAMESPACE > batch
true
END
    assert_world n1 n2
    assert_equal "" "$(cat off other batch)"
}

@test "MpiDefault=muster works bare, inside salloc and inside sbatch, and is overridden by --mpi" {
    start_cluster --nodes 2 --conf MpiDefault=muster
    launch srun -N2 hello-openmpi
    assert_world n1 n2
    launch salloc --quiet -N2 srun hello-openmpi
    assert_world n1 n2
    submit -N2 <<< "srun hello-openmpi"
    assert_world n1 n2
    launch srun --mpi=none env
    assert_success
    assert_output_lacks PMIX_
}

@test "--muster beside another --mpi is an error" {
    launch srun --muster --mpi=pmi2 touch ran
    assert_failure
    assert_message --muster pmi2
    [[ ! -e ran ]]
}

@test "3n7p: block layout with uneven counts" {
    launch srun --mpi=muster -N3 -n7 --ntasks-per-node=3 -m block hello-openmpi
    assert_success
    local world=$output
    launch srun --mpi=none -N3 -n7 --ntasks-per-node=3 -m block --label hostname
    mapfile -t nodes < <(sort -n <<< "$output" | cut -d' ' -f2)
    output=$world
    assert_world "${nodes[@]}"
}

@test "3n7p: cyclic layout" {
    launch srun --mpi=muster -N3 -n7 --exclusive -m cyclic hello-openmpi
    assert_world n1 n2 n3 n1 n2 n3 n1
}

@test "3n9p: plane layout" {
    launch srun --mpi=muster -N3 -n9 --exclusive -m plane=2 hello-openmpi
    assert_world n1 n1 n2 n2 n3 n3 n1 n1 n2
}

@test "3n6p: arbitrary layout, where rank 0 is not on the first node" {
    printf '%s\n' n4 n1 n4 n2 n4 n1 > layout
    SLURM_HOSTFILE=layout launch srun --mpi=muster -n6 -m arbitrary hello-openmpi
    assert_world n4 n1 n4 n2 n4 n1
}

@test "2n12p: more ranks than CPUs" {
    launch srun --mpi=muster -N2 -n12 --overcommit -m cyclic hello-openmpi
    assert_world n1 n2 n1 n2 n1 n2 n1 n2 n1 n2 n1 n2
}

@test "a step on the last nodes of its allocation" {
    launch salloc --quiet -N4 srun --mpi=muster -N2 -n2 --relative=2 hello-openmpi
    assert_world n3 n4
}

@test "--export=NONE, on srun and on sbatch" {
    launch srun --mpi=muster -N2 --export=NONE "${BARE_HELLO[@]}"
    assert_world n1 n2
    submit -N2 --export=NONE <<< "$(inside which srun) --mpi=muster ${BARE_HELLO[*]}"
    assert_world n1 n2
}

@test "--multi-prog makes one world, with an application for each line" {
    printf '%s\n' "# A comment" "0,3 hello-openmpi" "1 env A=%t hello-openmpi" "* env B=%o hello-openmpi" > programs
    launch srun --mpi=muster -N2 -n5 --exclusive -m cyclic --multi-prog programs
    assert_world n1 n2 n1 n2 n1
    assert_applications 0 1 2 0 2
}

@test "a heterogeneous step in one allocation makes one world" {
    launch salloc --quiet -N4 --exclusive srun --mpi=muster -wn4 -N1 -n2 hello-openmpi : \
        -wn1,n2 -N2 -n3 -m cyclic hello-openmpi : -wn3 -N1 -n1 hello-openmpi
    assert_world n4 n4 n1 n2 n1 n3
    assert_applications 0 0 1 1 1 2
}

@test "a heterogeneous job makes one world" {
    launch srun --mpi=muster -wn1 -n2 hello-openmpi : -wn2,n3 -n2 hello-openmpi
    assert_world n1 n1 n2 n3
    assert_applications 0 0 1 1
}

@test "a heterogeneous batch job runs steps on all of its components, or on one" {
    submit -wn1 -n2 : -wn2,n3 -n2 <<END
srun --mpi=muster --export=NONE --het-group=0,1 ${BARE_HELLO[*]}
srun --mpi=muster --het-group=1 hello-openmpi > second
END
    assert_world n1 n1 n2 n3
    assert_applications 0 0 1 1
    output=$(< second)
    assert_world n2 n3
    assert_applications 0 0
}

@test "a component of a heterogeneous step spans several groups, beside another" {
    launch salloc --quiet -wn1 -n1 : -wn2 -n1 : -wn3 -n2 \
        srun --mpi=muster --het-group=0-1 hello-openmpi : --het-group=2 -n2 hello-openmpi
    assert_world n1 n2 n3 n3
    assert_applications 0 1 2 2
}

@test "a heterogeneous step with Open MPI 5" {
    need_program hello-openmpi5
    launch salloc --quiet -N2 --exclusive \
        srun --mpi=muster -wn1 -N1 -n1 hello-openmpi5 : -wn2 -N1 -n2 hello-openmpi5
    assert_world n1 n2 n2
    assert_applications 0 1 1
}

# No rank goes on before COUNT ranks, of whichever steps, have started.
write_gate() { # COUNT
    script gate <<END
mktemp arrived.XXXXXX > /dev/null
until set -- arrived.* && ((\$# == $1)); do sleep 0.05; done
exec hello-openmpi
END
}

@test "three steps of one job on the same nodes at once are three worlds" {
    write_gate 12
    launch salloc --quiet -N2 --exclusive bash -c \
        'seq 3 | xargs -P3 -I{} srun --mpi=muster --overlap -n4 -m cyclic --output=world.{} ./gate'
    for world in world.{1,2,3}; do
        output=$(< "$world")
        assert_world n1 n2 n1 n2
    done
    assert_equal 3 "$(awk '{ print $12 }' world.* | sort -u | wc -l)"
}

@test "jobs of two users on the same nodes at once" {
    write_gate 8
    for user in alice bob; do
        start_launch $user --user $user srun --mpi=muster -wn1,n2 --ntasks-per-node=2 ./gate
    done
    for user in alice bob; do
        finish_launch $user
        assert_world n1 n1 n2 n2
    done
}

@test "a step started by a task is a world of its own" {
    launch salloc --quiet -N2 --exclusive srun --mpi=muster -N1 -n1 \
        srun --mpi=muster --overlap -wn1,n2 -N2 -n4 -m cyclic hello-openmpi
    assert_world n1 n2 n1 n2
}

@test "nodes whose Slurm names are not their host names" {
    start_cluster --nodes 3 --aliases
    launch srun --mpi=muster -N3 --ntasks-per-node=2 hello-openmpi
    assert_world host1 host1 host2 host2 host3 host3
    launch srun --mpi=muster -N2 --ntasks-per-node=2 keys job:local_peers
    assert_lines $'0 0,1\n1 0,1\n2 2,3\n3 2,3'
    need_program hello-openmpi5
    launch srun --mpi=muster -N2 --ntasks-per-node=2 hello-openmpi5
    assert_world host1 host1 host2 host2
}

@test "standard input, labels and exit status are srun's own" {
    launch srun --mpi=muster -N2 --label bash -c 'cat; exit $((SLURM_PROCID * 5))' <<< text
    assert_status 5
    assert_lines $'0: text\n1: text'
}

@test "the selector without the plugin starts no task, and says why" {
    : > "$CLUSTER_FILES/etc/plugstack.conf"
    launch srun --mpi=muster -N2 touch ran
    assert_failure
    assert_stderr_has "muster: "
    assert_stderr_has plugstack.conf
    [[ ! -e ran ]]
}

@test "no task starts if a helper cannot" {
    start_cluster --nodes 2
    for name in muster-shim muster-coordinator; do
        helper=$(find "$CLUSTER_FILES/muster" -name $name)
        chmod a-x "$helper"
        launch srun --mpi=muster -N2 -n4 touch ran
        assert_failure
        assert_stderr_has $name
        [[ ! -e ran ]]
        chmod a+x "$helper"
    done
}

@test "a step that does not ask for Muster is the same with and without the plugin" {
    script observe <<'END'
env | cut -d= -f1 | sort
ls /proc/self/fd /tmp /dev/shm
grep -E '^(Sig(Blk|Ign)|Cpus_allowed|Umask)' /proc/self/status
ps -o comm= --ppid $PPID
END
    launch srun ./observe
    assert_success
    local loaded=$output
    : > "$CLUSTER_FILES/etc/plugstack.conf"
    launch srun ./observe
    assert_output "$loaded"
}

@test "Slurm's own mpi/pmix still works beside Muster" {
    need_slurms_pmix
    launch srun --mpi=pmix -N2 hello-openmpi
    assert_success
    assert_output_has "rank 1 of 2  app 0  node n2  coordinates none"
}

@test "1n4p: slurmstepd and the shim have room for many descriptors, and hwloc's setting stays in slurmstepd" {
    script tables <<'END'
((SLURM_PROCID > 0)) || for process in $PPID $(pgrep --parent $PPID muster-shim); do
    awk '/^FDSize/ { print ($2 >= 1024 ? "room" : $2) }' "/proc/$process/status"
done
printenv HWLOC_PLUGINS_BLACKLIST || true
END
    launch srun --mpi=muster -N1 -n4 ./tables
    assert_success
    assert_output $'room\nroom'
}

@test "the user's own settings of PMI and PMIx reach the tasks, and another launcher's do not" {
    export PMI_TIME=100 PMI_DEBUG=0 PMIX_MCA_pcompress=zlib PMI_PORT=elsewhere:1
    launch srun --mpi=muster sh -c 'echo $PMI_TIME $PMI_DEBUG $PMIX_MCA_pcompress ${PMI_PORT-none}'
    assert_output "100 0 zlib none"
    launch srun --mpi=muster -N2 -n4 wireup full 100000
    assert_success
    assert_no_stderr
}
