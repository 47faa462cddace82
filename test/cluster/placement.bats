# Placement on nodes whose hardware is made up. binding.bats has the tests with real masks.
load helpers

setup_file() { start_cluster --nodes 4 --cpus 8 --aliases; }

in_job() { launch salloc -Q -N4 --exclusive "$@"; }

# n3 has other packages than the rest.
use_unlike_nodes() {
    local node
    for node in n1 n2 n4; do lstopo-no-graphics -i 'pack:2 l3:2 [numa] core:2 pu:2' --of xml $node.xml; done
    lstopo-no-graphics -i 'pack:3 l3:1 [numa] core:2 pu:1' --of xml n3.xml
    set_plugstack "topology=$WORK/%n.xml"
}

@test "--host puts the ranks on its nodes, in the order written" {
    printf 'n2\nn4\n' > nodes
    local -A cases=(
        ['--host=n3,n1,n3']='n3 n3 n1'
        ['--host=n2:3 --host=+n3:1']='n2 n2 n2 n4'
        ['-n2 --host=+n1:2']='n2 n2'
        ['--host=n1:0,n2:2']='n2 n2'
        ['--nodefile=nodes --map-by=node -n3']='n2 n4 n2'
        ['--host=n[1-2]:3,n3']='n1 n1 n1 n2 n2 n2 n3'
        ['--host=^n2 -n5']='n1 n1 n3 n3 n4'
        ['--host=+e:2,n1']='n2 n3 n1'
        ['--host=N2,host4']='n2 n4'
        ['--host=n2,n1,n2 --map-by=seq']='n2 n1 n2'
        ['--map-by=node -n6 -x n2']='n1 n3 n4 n1 n3 n4'
        ['--host=n4:* -c4']='n4 n4'
        ['--host=n2:2,n1:1 -c3']='n2 n2 n1'
        ['--host=n1:9,n2 -O']='n1 n1 n1 n1 n1 n1 n1 n1 n1 n2'
        ['-lN2 -n3 --rank-by=node']='n1 n2 n1'
    )
    for options in "${!cases[@]}"; do
        read -ra words <<< "$options"
        in_job srun "${words[@]}" whereami
        output=${output//[0-9]: /}
        assert_nodes "${cases[$options]}"
        assert_no_stderr
    done
}

@test "the job's task count does not limit --host, and is the default without it" {
    launch salloc -Q -N2 --ntasks-per-node=2 --exclusive srun --host=n2:3,n1:2 whereami
    assert_nodes 'n2 n2 n2 n1 n1'
    assert_no_stderr
    launch salloc -Q -N2 --ntasks-per-node=2 --exclusive srun --map-by=node whereami
    assert_nodes 'n1 n2 n1 n2'
    launch salloc -Q -N2 -n4 --overcommit srun --map-by=node whereami
    assert_nodes 'n1 n2 n1 n2'
}

@test "tasks run where muster plan says, with its masks, also on unlike nodes" {
    use_unlike_nodes
    printf 'rank 0=n3 slot=2:*\nrank 1=+n0 slot=1-2\n' > ranks
    script compare << 'END'
muster plan --json "$@" > plan && srun --report-bindings "$@" true
END
    for options in '--map-by=ppr:1:package' '--map-by=numa:SPAN --bind-to=core -n20' '--map-by=slot:PE=3' \
        '--host=n3:4,n1:3 --map-by=package --rank-by=node --bind-to=hwthread' --rankfile=ranks '-n7 --cpu-set=1,5-7'; do
        read -ra words <<< "$options"
        in_job ./compare "${words[@]}"
        assert_success
        assert_equal "$(jq -r '.ranks[] | "\(.rank) \(.node) \(.cpus)"' plan)" \
            "$(awk '/is bound/ { print $3, $5, $10 }' <<< "$stderr" | sort -n)"
    done
}

@test "--display-map shows the plan, or Slurm's own layout" {
    use_unlike_nodes
    in_job srun --display-map --host=n3:2 --map-by=package true
    assert_output << 'END'
2 ranks on 1 node; map by package, rank by fill, bind to package
NODE  RANKS  CPUS  MASK
n3    0      0-1   [B/B][./.][./.]
      1      2-3   [./.][B/B][./.]
END
    in_job srun --display-map -N2 -n3 true
    assert_output $'3 ranks on 2 nodes; binding is left to Slurm\nNODE  RANKS\nn1    0-1\nn2    2'
}

@test "--app starts one world with true application numbers" {
    printf '%s\n' '-n 2 --host n2:2 hello-openmpi' '--host n2,+e:1 hello-openmpi' > apps
    in_job srun --app=apps
    assert_success
    assert_equal '0 host2 0 host2 1 host2 1 host1' "$(awk '{ print $6, $8 }' <<< "$output" | xargs)"
}

@test "each program of --app has its own arguments, directory and variables" {
    cat > apps << 'END'
-n 1 whereami ':' 'a b' %t '' \
     "it's" '\'
-n 1 --wdir /tmp -x COLOUR=red sh -c 'echo 1 $PWD $COLOUR'
-n 1 sh -c 'echo 2 ${COLOUR-none}'
END
    launch salloc -Q -N1 --exclusive --app=apps srun --export=PATH
    assert_success
    assert_output_has "[:] [a b] [%t] [] [it's] [\\]"
    assert_output_has '1 /tmp red'
    assert_output_has '2 none'
}

@test "+e avoids running steps, and steps that find no empty node wait for one" {
    script job << 'END'
hold() { srun "$@" sh -c 'touch on-$SLURMD_NODENAME; until [ -e done ]; do sleep 0.1; done' & }
hold --mpi=none -N1 -n1 -w n2
until [[ -e on-n2 ]]; do sleep 0.1; done
for _ in 1 2 3; do hold --host=+e:1; done
until [[ $(echo on-*) == 'on-n1 on-n2 on-n3 on-n4' ]]; do sleep 0.1; done
srun --host=+e true
srun --host=+e:1 --immediate true
for step in 1 2 3 4 5 6; do srun -Q --host=+e:1 sh -c "[ -e done ] && echo $step" & done
srun -Q --host=n1,+e:1 sh -c '[ -e done ] && echo 7' &
sleep 1
touch done
wait
for _ in 1 2 3; do srun --host=+e:4 true || exit; done
END
    in_job ./job
    assert_success
    assert_message '"+e" needs 1 empty node'
    assert_stderr_has 'nodes are busy'
    assert_lines "$(seq 7; echo 7)"
}

@test "steps that name no nodes go wherever Slurm has room" {
    script job << 'END'
for _ in 1 2 3 4; do
    srun "$@" sh -c 'touch on-$SLURMD_NODENAME; until [ $(ls | grep -c on-n) = 4 ]; do sleep 0.1; done' &
done
wait
rm on-*
END
    for options in '--exact -N1 -n8 --map-by=slot' '-N1 --map-by=ppr:1:package' '-N1 -n2 -c4 --bind-to=none'; do
        read -ra words <<< "$options"
        in_job ./job "${words[@]}"
        assert_success
    done
}

@test "SLURM_HOSTFILE is followed, overridden by a list, or refused by name" {
    use_unlike_nodes
    printf '%s\n' n3 n1 n3 > hosts
    SLURM_HOSTFILE=hosts launch srun --mpi=none -n3 whereami
    assert_nodes 'n3 n1 n3'
    SLURM_HOSTFILE=hosts launch srun -n3 --bind-to=core whereami
    assert_nodes 'n3 n1 n3'
    in_job env SLURM_HOSTFILE=hosts srun -n3 --bind-to=core whereami
    assert_nodes 'n3 n1 n3'
    in_job srun -m arbitrary -w n2,n4,n2 --bind-to=core whereami
    assert_nodes 'n2 n4 n2'
    in_job env SLURM_HOSTFILE=hosts srun --host=n2,n4 whereami
    assert_nodes 'n2 n4'
    in_job env SLURM_HOSTFILE=hosts srun --map-by=node whereami
    assert_message SLURM_HOSTFILE --map-by=node
}

@test "a component of a heterogeneous job is an allocation like any other" {
    use_unlike_nodes
    local job=(salloc -Q -w n1 -N1 -n2 : -w "n[2-3]" -N2 -n4 --exclusive)
    launch "${job[@]}" srun --het-group=1 --map-by=node whereami
    assert_nodes 'n2 n3 n2 n3'
    launch "${job[@]}" srun --het-group=1 --host=+n1:2,+e:1 --bind-to=core whereami
    assert_nodes 'n3 n3 n2'
    launch "${job[@]}" srun --map-by=slot:PE=2 whereami
    assert_nodes 'n1 n1'
    launch "${job[@]}" srun --het-group=0,1 --map-by=node whereami
    assert_message 'heterogeneous step'
}

@test "a job that has shrunk is planned on the nodes that it has left" {
    in_job bash -c 'scontrol update JobId=$SLURM_JOB_ID NodeList=n1,n3 > /dev/null && srun -n4 --map-by=node whereami'
    assert_nodes 'n1 n3 n1 n3'
}

@test "one line says that bindings on another machine's topology are not applied" {
    use_unlike_nodes
    in_job srun -N2 -n4 --bind-to=core true
    assert_success
    assert_message 'the bindings are not applied' topology=
}

@test "a host file may be a pipe, and may describe more than the job has" {
    launch salloc -Q -w n2 -n2 bash -c 'srun -n2 --hostfile=<(echo n2 slots=8) whereami'
    assert_nodes 'n2 n2'
    launch bash -c 'srun --hostfile=<(echo n2 slots=1; echo n3) --bind-to=none whereami'
    assert_nodes 'n2 n3 n3 n3 n3 n3 n3 n3 n3'
}

@test "placement needs no access to Slurm's table of nodes" {
    start_cluster --nodes 2 --cpus 2 --aliases --conf PrivateData=nodes,jobs
    launch scontrol show node
    assert_failure
    launch salloc -Q -N2 --exclusive srun --host=host2,n1 --bind-to=core whereami
    assert_nodes 'n2 n1'
    launch srun --host=host2,N1 --bind-to=core whereami
    assert_nodes 'n2 n1'
    launch salloc -Q -N2 --exclusive muster plan -n1 --bind-to=core
    assert_success
}

@test "sbatch's options are defaults, localhost is srun's node, and nested steps start afresh" {
    script job << 'END'
srun whereami | sort | cut -d' ' -f2
srun --host=localhost printenv SLURMD_NODENAME
srun -N1 -n1 -w n4 printenv SLURMD_NODENAME
srun --host=n2,n1 sh -c '[ $SLURM_PROCID = 1 ] || srun --overlap -N1 -n1 -w n2 echo nested'
END
    launch sbatch -Q --wait -N4 --exclusive --host=n3,n2 -o out job
    assert_equal 'n3 n2 n1 n4 nested' "$(xargs < out)"
}

@test "without an allocation, the named nodes are requested" {
    launch srun --host=n3:3,n2 whereami
    assert_nodes 'n3 n3 n3 n2'
    launch srun --host=n2,n4 -n4 whereami
    assert_nodes 'n2 n2 n4 n4'
    launch srun -N2 -n4 --map-by=node whereami
    assert_nodes 'n1 n2 n1 n2'
    use_unlike_nodes
    launch srun --host=n3,n4 --map-by=ppr:1:package whereami
    assert_nodes 'n3 n3 n3 n4 n4'
    launch srun --host=+n0 true
    assert_failure
    assert_message '"+n0" is relative to an allocation'
}

@test "without an allocation, the job is sized for the policy" {
    launch srun -N3 -n5 --map-by=node whereami
    assert_nodes 'n1 n2 n3 n1 n2'
    launch srun -n5 --map-by=ppr:2:node whereami
    assert_nodes 'n1 n1 n2 n2 n3'
    launch srun -N1 -n9 --map-by=slot:OVERSUBSCRIBE whereami
    assert_nodes 'n1 n1 n1 n1 n1 n1 n1 n1 n1'
    launch srun -w "n[1-2]" -N2 -O -n20 --map-by=node whereami
    assert_equal 10 "$(grep -c n2 <<< "$output")"
    launch srun --host=n1:10 -O whereami
    assert_equal 10 "$(grep -c n1 <<< "$output")"
    use_unlike_nodes
    for policy in --map-by=slot '-c2 --map-by=slot' --map-by=slot:PE=1; do
        read -ra words <<< "$policy"
        SLURM_NTASKS=3 launch srun "${words[@]}" whereami
        assert_equal 3 "${#lines[@]}"
    done
    launch srun -x "n[3-4]" -n3 --map-by=slot:PE=4 whereami
    assert_nodes 'n1 n1 n2'
}

@test "sbatch and salloc refuse a bad list or policy at once" {
    launch sbatch --map-by=cor3 --wrap=true
    assert_failure
    assert_message '"cor3" is unknown'
    launch salloc --host=n1:x true
    assert_failure
    assert_message 'the slot count "x"'
}

@test "-c with a binding alone maps by slot" {
    use_unlike_nodes
    launch muster plan --nodes=n1 --topology=n1.xml -c4 --bind-to=core
    assert_output_has 'map by slot:PE=2, rank by slot, bind to core'
}

@test "bad requests are refused before any task starts" {
    use_unlike_nodes
    printf 'n1\nn2 slots=x\n' > hosts
    local -A cases=(
        ['--host=n1,n9']='"n9" is outside the allocation, which has n[1-4]'
        ['--host=+n9']='has 4 nodes (+n0 to +n3)'
        ['--host=n1:9']='only 8 are allocated'
        ['--hostfile=hosts']='hosts:2: the slot count "x"'
        ['--host=n1,n3:7 --bind-to=core']='node n3: binding 7 ranks'
        ['--host=n1,n2 -N3']='-N 3 and the 2 nodes of --host'
        ['--map-by=cor3']='"cor3" is unknown'
        ['--host=']='--host has an empty value'
        ['--host=n1 -n1 touch started : -n1']='heterogeneous step'
    )
    for options in "${!cases[@]}"; do
        read -ra words <<< "$options"
        in_job srun "${words[@]}" touch started
        assert_failure
        assert_message "${cases[$options]}"
        [[ ! -e started ]]
    done
}

@test "lists and files mean what they do to mpirun and Hydra" {
    ! slurm_is_at_least 23.02 || skip "needs Open MPI 4.1's mpirun, and a Slurm on which that can launch"
    local job=(salloc -Q -w "n[1-2]" -N2 --ntasks-per-node=2)
    echo 'n2 slots=8' > hosts
    for options in '--host n1:0,n2:2' '-n 2 --hostfile hosts' '--hostfile hosts'; do
        read -ra words <<< "$options"
        launch "${job[@]}" mpirun.openmpi --bind-to none --mca plm_slurm_args --mpi=none "${words[@]}" hostname
        assert_output $'host2\nhost2'
        launch "${job[@]}" srun "${words[@]}" hostname
        assert_output $'host2\nhost2'
    done
    # Hydra dies of SIGPIPE if the programs end before it has passed on the end of their input.
    script show <<< 'printenv A B; ((PMI_RANK != 0)) || cat'
    printf '%s\n' '-n 1 -genv A 0 -env B 1 ./show' '-n 1 -env B=2 ./show' > apps
    launch mpiexec.hydra -launcher fork -hosts localhost -configfile apps
    assert_lines $'0\n1\n0\n2'
    launch "${job[@]}" srun --app=apps
    assert_lines $'0\n1\n0\n2'
}

@test "muster plan agrees with the dry run of mpirun" {
    [[ -e $MUSTER_CONDA/openmpi5/complete ]] || missing "Open MPI 5"
    unshare --net sh -c 'ip link set lo up && exec "$@"' - "$BATS_TEST_DIRNAME/mpirun_oracle.py" \
        "$(find "$MUSTER_TEST_TREE" -type f -path '*/bin/muster')" "$MUSTER_CONDA/openmpi5/bin/mpirun"
}
