# PMI-1 and PMI-2: the libraries derived from MPICH, Slurm's libpmi2, and the protocol's own text.
# shellcheck disable=SC2016 # The tasks' shells expand these.
load helpers

setup_file() {
    start_cluster --nodes 3 --cpus 128
    # Unlike UCX, libfabric's TCP keeps to each host's own network.
    export MPIR_CVAR_CH4_NETMOD=ofi FI_PROVIDER=tcp
}

muster() { launch srun --mpi=muster "$@"; }

# Writes ./talk, which runs standard input after PMI-1's init. `ask REQUEST` leaves the answer in $answer.
conversation() {
    {
        echo 'ask() { echo "$*" >&"$PMI_FD" && read -r answer <&"$PMI_FD"; }'
        echo 'ask cmd=init pmi_version=1 pmi_subversion=1'
        cat
        echo 'ask cmd=finalize'
    } | script talk
}

@test "3n6p: MPICH 5 starts with no setting, and has its application, coordinates and key" {
    need_program hello-mpich5
    printf '0-3 hello-mpich5\n4-5 hello-mpich5\n' > programs
    muster -N3 --ntasks-per-node=2 -n6 --multi-prog programs
    assert_success
    assert_no_stderr
    assert_matches '^rank 0 of 6  app 0  node n1  coordinates 0,0,0  key [0-9a-f]{16}-' "${lines[0]}"
    assert_equal "rank 5 of 6  app 1  node n3  coordinates 1,2,0  key ${lines[0]##* }" "${lines[5]}"
}

@test "3n5p: MPICH 5 knows who shares a node, in block, cyclic and arbitrary layouts" {
    need_program features-mpich5
    muster -N3 -n5 features-mpich5 split
    assert_output "ok size=5"
    muster -N3 -n5 -m cyclic features-mpich5 split
    assert_output "ok size=5"
    muster -n5 -m arbitrary -w n2,n1,n1,n3,n2 features-mpich5 split
    assert_output "ok size=5"
}

@test "2n4p: MPICH 5 makes a session's communicator of some of the ranks" {
    need_program features-mpich5
    muster -N2 -n4 features-mpich5 sessions
    assert_success
    assert_output "ok size=4"
}

@test "2n2p: MPICH 5 publishes and looks up a name" {
    need_program features-mpich5
    muster -N2 -n2 features-mpich5 names
    assert_output "ok size=2"
}

@test "2n2p: MPICH 5 spawns two programs" {
    need_program features-mpich5
    launch salloc -Q -N2 -n6 srun --mpi=muster -N2 -n2 features-mpich5 spawn
    assert_success
    assert_lines $'child 0 of 3: first one\nchild 1 of 3: second\nchild 2 of 3: second\nok size=2'
}

@test "2n3p: a rank of MPICH 5 that aborts, is killed or leaves ends the step" {
    need_program features-mpich5
    muster -N2 -n3 abort-mpich5 2 7
    assert_status 7
    assert_message "rank 2 on node n2 aborted with code 7"
    muster -N2 -n3 features-mpich5 kill
    assert_status 137
    assert_message "rank 2 on node n2 was killed by signal 9"
    muster -n3 -m arbitrary -w n3,n1,n2 features-mpich5 leave
    assert_status 1
    assert_message "rank 2 on node n2 exited with status 0 without finalizing"
}

@test "1n3p: the system's MPICH is one world, and its failures end the step" {
    unset MPIR_CVAR_CH4_NETMOD
    muster -N1 -n3 features-mpich split
    assert_output "ok size=3"
    muster -N1 -n3 abort-mpich 1 7
    assert_status 7
    assert_message "rank 1 on node n1 aborted with code 7"
    muster -N1 -n3 features-mpich leave
    assert_status 1
    assert_message "rank 2 on node n1" "without finalizing"
}

@test "2n4p: a script runs programs of PMI and PMIx in turn" {
    need_program features-mpich5
    muster -N2 -n4 sh -ec 'features-mpich5 split; features-openmpi split; features-mpich5 split'
    assert_success
    assert_output $'ok size=4\nok size=4\nok size=4'
}

@test "2n2p: a program that dies behind a script that lives on ends the step" {
    conversation <<< '((PMI_RANK == 0)) || kill -9 $$; ask cmd=barrier_in'
    launch --limit 20 srun --mpi=muster -N2 -n2 sh -c './talk; sleep 100'
    assert_failure
    assert_message "rank 1 on node n2 ran a program that ended without finalizing"
}

@test "1n1p: two programs at once on one descriptor end the step" {
    conversation <<< 'pmi1-wireup full 8'
    muster -n1 ./talk
    assert_status 1
    assert_message "rank 0 on node n1" "a second program has initialized"
}

@test "2n2p: closing the descriptor unused is no failure, and the user's choice of protocol stands" {
    MPIR_CVAR_PMI_VERSION=x muster -N2 -n2 bash -c 'exec {PMI_FD}>&-; sleep 0.7; echo $MPIR_CVAR_PMI_VERSION'
    assert_success
    assert_no_stderr
    assert_output $'x\nx'
}

@test "2n4p: a rank that exits while others wait in a barrier or for a node attribute is named" {
    muster -N2 -n4 sh -c 'test $PMI_RANK = 3 || exec pmi1-wireup full 8'
    assert_failure
    assert_message "rank 3 on node n2"
    muster -N1 -n3 sh -c 'test $PMI_RANK = 0 || exec pmi2-client wait-in-vain'
    assert_failure
    assert_message "rank 0 on node n1"
    conversation <<< '((PMI_RANK == 1)) || ask cmd=barrier_in'
    muster -N2 -n2 ./talk
    assert_failure
    assert_message "rank 1 on node n2"
}

@test "3n12p: ranks wire up, and pass many barriers in a row" {
    for work in "full 1000" "fence 200"; do
        # shellcheck disable=SC2086 # Two arguments.
        muster -N3 --ntasks-per-node=4 pmi1-wireup $work
        assert_success
        assert_output_has "ok size=12"
    done
}

@test "2n4p: a barrier among some ranks carries their values, and a later one carries them to all" {
    conversation << 'END'
ask "cmd=put key=of-$PMI_RANK value=from $PMI_RANK"
if ((PMI_RANK % 3 == 0)); then
    ask cmd=barrier_in group=3,0:5 && echo "$PMI_RANK $answer"
    ask cmd=get key=of-$((3 - PMI_RANK)) && echo "$PMI_RANK $answer"
    ask cmd=get key=of-1 && echo "$PMI_RANK $answer"
fi
ask cmd=barrier_in
((PMI_RANK != 1)) || { ask cmd=get key=of-3 && echo "$PMI_RANK $answer"; }
END
    muster -N2 -n4 ./talk
    assert_success
    assert_lines << 'END'
0 cmd=barrier_out rc=0 tag=5
0 cmd=get_result rc=0 value=from 3
0 cmd=get_result rc=-1 msg=key_not_found
3 cmd=barrier_out rc=0 tag=5
3 cmd=get_result rc=0 value=from 0
3 cmd=get_result rc=-1 msg=key_not_found
1 cmd=get_result rc=0 value=from 3
END
}

@test "3n150p: a layout that no mapping can hold is reported as absent, not cut short" {
    conversation <<< 'ask cmd=get key=PMI_process_mapping; ((PMI_RANK > 0)) || echo "$answer"'
    # Its prime factors decide each rank's node, so that nothing repeats.
    seq 2 151 | factor | awk '{ print "n" 3 - ($NF + NR) % 3 }' > hosts
    muster -n150 -m arbitrary -w ./hosts ./talk
    assert_success
    assert_output "cmd=get_result rc=-1 msg=key_not_found"
}

@test "1n1p: requests that are sent without waiting all get their answers" {
    conversation << 'END'
yes cmd=get_appnum | head -n 20000 >&"$PMI_FD"
head -n 20000 <&"$PMI_FD" | uniq -c
END
    muster -n1 ./talk
    assert_success
    assert_output "  20000 cmd=appnum rc=0 appnum=0"
}

@test "2n2p: a malformed or oversized request ends the step, and names the rank" {
    conversation <<< '((PMI_RANK == 0)) || printf "$1" >&"$PMI_FD"; sleep 100'
    while IFS='|' read -r request complaint; do
        launch --limit 20 srun --mpi=muster -N2 -n2 ./talk "$request" < /dev/null
        assert_status 1
        assert_message "rank 1 on node n2 sent a bad PMI request" "$complaint"
    done << 'END'
hello\033|"hello\x1b" does not begin with cmd=
cmd=dance\n|PMI-1 has no command "dance"
cmd=put key=k value=%02000d\n|the value of put has 2000 bytes, and the limit is 1023
cmd=put key=k value=%0100000d|is longer than 4096 bytes
cmd=barrier_in group=1,2:0\n|a barrier has rank 2, and the step has 2 ranks
END
}

@test "3n7p: libpmi2 exchanges values, makes a ring and publishes names" {
    for part in values ring names; do
        muster -N3 -n7 pmi2-client "$part"
        assert_success
        assert_output "ok size=7"
    done
}

@test "2n3p: libpmi2 reads node and job attributes" {
    launch salloc -Q -N2 -n8 srun --mpi=muster -N2 -n3 -m cyclic pmi2-client attributes
    assert_lines << 'END'
rank 0: app 0, last 2 8 (vector,(0,2,1)) none
rank 1: app 0, last 1 8 (vector,(0,2,1)) none
rank 2: app 0, last 2 8 (vector,(0,2,1)) none
ok size=3
END
}

@test "1n3p: a wait for a node attribute ends when nobody is left to put it" {
    muster -N1 -n3 pmi2-client wait-in-vain
    assert_success
    assert_output "ok size=3"
}

@test "2n2p: libpmi2 aborts with its message" {
    muster -N2 -n2 pmi2-client abort
    assert_status 1
    assert_message "rank 1 on node n2 aborted with code 1: out of; luck"
}

@test "2n2p: children of libpmi2 get their presets, and read their parent's values" {
    launch salloc -Q -N2 -n4 srun --mpi=muster -N2 -n2 pmi2-client spawn
    assert_success
    assert_lines $'child 0 of 2: hello\nchild 1 of 2: hello\nok size=2'
}

@test "2n2p: a world that mixes PMIx and PMI ends with a line that says so" {
    printf '0 wireup full 16\n1 pmi1-wireup full 16\n' > programs
    launch srun --mpi=muster -N2 -n2 --multi-prog programs
    assert_failure
    assert_message "rank 0 on node n1 speaks PMIx, but rank 1 on node n2 speaks PMI"
}
