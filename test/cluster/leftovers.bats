# Nothing is left, wherever and however a step ends. The harness looks for leftovers after every test.

load helpers
load mishaps
setup_file() { start_cluster --nodes 2 --cpus 2 --conf KillWait=6; }

littering=(init litter=/dev/shm/litter litter=/tmp/litter fence mark=up)

end_in_every_way() {
    launch srun --mpi=muster -N2 -n4 act "${littering[@]}" finalize
    assert_success
    assert_no_stderr
    assert_clean_logs
    launch srun --mpi=muster -N2 -n4 act "${littering[@]}" 3:raise=9 await=never
    assert_status 137
    start_step 4 srun --mpi=muster -N2 -n4 act "${littering[@]}" await=never
    inside scancel "$(the_job).0"
    finish_launch step
    assert_status 137
    assert_no_message
    assert_nothing_left
}

@test "proctrack/linuxproc" { end_in_every_way; }

@test "proctrack/pgid" {
    start_cluster --nodes 2 --cpus 2 --conf ProctrackType=proctrack/pgid
    end_in_every_way
}

@test "proctrack/cgroup" {
    need_cgroups
    start_cluster --nodes 2 --cpus 2 --cgroups --conf ProctrackType=proctrack/cgroup
    end_in_every_way
}

@test "job_container/tmpfs: the job's own /tmp and /dev/shm are clean after a cancelled step" {
    start_cluster --nodes 2 --cpus 2 --conf JobContainerType=job_container/tmpfs --conf PrologFlags=contain \
        --file job_container.conf=AutoBasePath=true --file job_container.conf=BasePath=/run/containers
    script job <<END
srun --mpi=muster act ${littering[*]} await=never
srun --mpi=muster act ${littering[*]} finalize && srun --mpi=none find /tmp /dev/shm -mindepth 1
END
    start_step 4 salloc --quiet -N2 -n4 ./job
    inside scancel "$(the_job).0"
    finish_launch step
    assert_success
    assert_output ""
}

@test "scancel leaves the ranks all of KillWait, and says nothing" {
    start_step 4 srun --mpi=muster -N2 -n4 act 1:survive 2:survive "${littering[@]}" await=term.2 sleep=2500 \
        mark=saved await=never
    inside scancel "$(the_job)"
    finish_launch step
    assert_status 143
    assert_no_message
    [[ -e saved.1 && -e saved.2 ]]
}

@test "the time limit ends the step as Slurm alone would" {
    start_step 4 --limit 120 srun --mpi=muster -N2 -n4 --time=5 act "${littering[@]}" await=never
    as_root_on head scontrol update JobId="$(the_job)" EndTime=now+1
    finish_launch step
    assert_status 143
    assert_stderr_has "TIME LIMIT"
    assert_no_message
}

@test "srun is killed" {
    start_step 4 srun --mpi=muster -N2 -n4 act survive "${littering[@]}" await=never
    signal_on head srun KILL
    finish_launch step
    assert_failure
    # With its clean-up process killed too, nobody gives the allocation back. The step ends all the same.
    eventually eval '[[ -z $(inside squeue --noheader --steps) ]]'
    inside scancel --user=alice
}

@test "a shim is killed, and its files are in a directory that only a group may enter" {
    start_cluster --nodes 1 --cpus 2
    echo "project:x:3000:alice" >> "$CLUSTER_FILES/etc/group"
    install -d -m 770 -g 3000 scratch
    start_step 2 env TMPDIR="$WORK/scratch" srun --mpi=muster -n2 act "${littering[@]}" await=never
    [[ $(ls scratch) ]]
    signal_on n1 muster-shim KILL
    finish_launch step
    assert_failure
    assert_equal "" "$(ls scratch)"
}

@test "what a crashed node has left does not block a later step" {
    start_step 1 srun --mpi=muster -n1 -w n1 act init mark=up await=go finalize
    inside --node n1 sh -c 'cp -a /tmp/muster.* stale'
    finish_step
    local next=$(($(inside scontrol show config | awk '/^NEXT_JOB_ID/ { print $3 }')))
    inside --node n1 sh -c "for name in muster.$next.0 muster.$next.0.00000000; do cp -a stale /tmp/\$name; done"
    launch srun --mpi=muster -n2 -w n1 wireup full 10
    assert_success
    inside --node n1 sh -c 'rm -r /tmp/muster.*.0 /tmp/muster.*.00000000'
}

@test "the temporary directory may be long, a symbolic link, and oddly named" {
    local long
    long=$(printf '%0200d' 0)/'a b,c:$(d)%s'
    mkdir -p "$long" && chmod 777 "$long" && ln -s "$WORK/$long" link
    for directory in "$long" link; do
        launch env TMPDIR="$WORK/$directory" srun --mpi=muster -N2 -n4 \
            bash -c '[[ $(ls "$TMPDIR") == muster.* ]] && exec wireup full 100'
        assert_success
        assert_no_stderr
        assert_equal "" "$(ls -A "$long")"
    done
}

# Makes each directory, with a file in it, as the user who runs the steps.
make_bystanders() { inside sh -c 'for name; do mkdir -p "$name" && touch "$name/data"; done' - "$@"; }
files_here() { find . ! -name 'foreground.*' | sort; }

@test "whatever TMPDIR holds, the files beside it stay" {
    need_program hello-openmpi5
    local before directories=('T=300,P=1' 'T=300,' "T=300,$WORK/P=1" 'T=300:P=1' 'T=300 P=1' 'link/../T=300')
    make_bystanders deep/er T=300 P=1
    ln -s "$WORK/deep/er" link
    make_bystanders "${directories[@]}"
    before=$(files_here)
    for directory in "${directories[@]}"; do
        for program in hello-openmpi hello-openmpi5; do
            launch env TMPDIR="$WORK/$directory" srun --mpi=muster -N1 -n2 $program
            assert_success
            assert_equal "$before" "$(files_here)"
        done
    done
    launch env TMPDIR=T=300,P=1 srun --mpi=muster -N1 -n2 hello-openmpi
    assert_success
    assert_equal "$before" "$(files_here)"
}

@test "a comma in a node's name does not cut Open MPI's file names short" {
    start_cluster --nodes 1 --cpus 2
    as_root_on n1 sh -c 'echo n1,data > /proc/sys/kernel/hostname'
    inside touch {vader,sm}_segment.n1
    OMPI_MCA_btl_vader_backing_directory=$WORK OMPI_MCA_btl_sm_backing_directory=$WORK \
        launch srun --mpi=muster -n2 abort-openmpi 0 3
    assert_message aborted
    assert_equal "sm_segment.n1 vader_segment.n1" "$(echo [sv]*_segment*)"
}

@test "a rank's registration removes what it names, and nothing else" {
    make_bystanders a a,b one two own sub/own tree target up deep/er deep/up
    inside ln -s "$WORK/target" tree/link
    inside ln -s "$WORK/deep/er" link
    launch srun --mpi=muster -n1 act init "discard=$WORK/a,b" "discard=$WORK/one,$WORK/two" "discard=$WORK/tree" \
        "discard=$WORK/link/../up" cd=sub discard=own finalize
    assert_success
    assert_equal "./a ./deep/er ./own ./target ./up" "$(find . -name data -printf '%h\n' | sort | xargs)"
    launch srun --mpi=muster -n1 act init "discard=$WORK/missing/../a" finalize
    assert_stderr_has "register for clean-up"
    [[ -e a/data ]]
}

@test "a full or read-only temporary directory gives a clear error" {
    set_plugstack tmpdir=/run/scratch
    for node in n1 n2; do as_root_on $node mount --mkdir -t tmpfs -o size=1m,mode=1777 scratch /run/scratch; done
    inside --node n2 fallocate --length 1M /run/scratch/ballast
    launch srun --mpi=muster -N2 -n4 wireup full 100
    assert_status 1
    assert_message "node n2" "/run/scratch is full"
    as_root_on n2 mount -o remount,ro /run/scratch
    launch srun --mpi=muster -N2 -n4 wireup full 100
    assert_status 1
    assert_message "node n2" "/run/scratch: Read-only file system"
    assert_equal ballast "$(as_root_on n1 ls /run/scratch)$(as_root_on n2 ls /run/scratch)"
}

@test "ranks in containers with a private /tmp and /dev, and another OpenPMIx, need no setting" {
    need_command bwrap
    need_program hello-openmpi5
    for program in "wireup full 100" hello-openmpi5; do
        # shellcheck disable=SC2086 # The program has arguments.
        launch srun --mpi=muster -N2 bwrap --ro-bind / / --tmpfs /tmp --dev /dev $program
        assert_success
        assert_no_stderr
    done
}
