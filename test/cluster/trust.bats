# Only the step's own ranks and shims get in, and users' text stays text.

load helpers
load mishaps
setup_file() { start_cluster --nodes 2 --cpus 2; }

# The ranks connect, and the shims link up, only after the strangers have come.
start_waiting_step() {
    start_step 4 "$@" srun --mpi=muster -N2 -n4 bash -c \
        'export -p > env.$SLURM_PROCID; act mark=up await=go init put=100 fence=collect get=0 get=3 finalize'
}

assert_step_carries_on() {
    finish_step
    assert_success
    assert_no_stderr
}

# The host and the port of each of the step's listeners on the head and on n1.
ports() { for host in head n1; do listeners_on $host | sed "s/.*:/$host /"; done; }

@test "another user's PMIx client is refused, even with a rank's variables, and named once" {
    start_waiting_step
    launch --user bob --node n1 bash -c 'source env.0; exec act init mark=intruder abort=9'
    assert_failure
    assert_stderr_has "init"
    launch --user bob --node n2 bash -c 'source env.3; exec act init mark=intruder abort=9'
    marks_are intruder 0
    finish_step
    assert_success
    assert_message "node n1 has refused a PMIx client of user id $(inside id -u bob)"
}

@test "the user's own client is refused as a rank that the node does not have" {
    start_waiting_step
    launch --node n1 bash -c 'source env.0; PMIX_RANK=3 exec act init mark=intruder abort=9'
    assert_failure
    [[ ! -e intruder.0 ]]
    finish_step
    assert_success
    assert_message "node n1 has refused" "rank 3"
}

@test "noise, a wrong secret, and truncated or oversized frames are turned away at every port" {
    start_waiting_step
    mapfile -t all < <(ports)
    assert_equal 3 ${#all[@]}
    for port in "${all[@]}"; do
        for user in alice bob; do
            inside --user $user --node "${port% *}" stranger 127.0.0.1 "${port#* }" noise wrong-secret truncated oversized
        done
    done
    assert_step_carries_on
}

@test "idle connections, more than there are descriptors for, keep nobody out" {
    start_waiting_step prlimit --nofile=256
    mapfile -t all < <(ports)
    for port in "${all[@]}"; do
        start_launch "${port#* }" --user bob --node "${port% *}" stranger 127.0.0.1 "${port#* }" crowd
        eventually test -e "lurking.${port#* }"
    done
    (($(as_root_on head ls "/proc/$(pids_on head muster-coordinator)/fd" | wc -l) < 128))
    assert_step_carries_on
    for port in "${all[@]}"; do finish_launch "${port#* }" && assert_success; done
}

@test "the user's own idle connection to the PMIx port keeps no rank out" {
    start_waiting_step
    local port
    port=$(listeners_on n1 | sed -n 's/^127.0.0.1://p')
    start_launch idler --node n1 stranger 127.0.0.1 "$port" idle
    eventually test -e "lurking.$port"
    assert_step_carries_on
    finish_launch idler
    assert_success
}

@test "the session directory is private, and the plan is in no environment or command line" {
    start_waiting_step
    assert_equal "drwx------ alice" "$(inside --node n1 sh -c 'stat -c "%A %U" /tmp/muster.*')"
    assert_equal "" "$(grep -i 'spank.*muster' env.0)"
    assert_matches '^[^ ]*/muster-shim 2$' "$(inside ps -o args= "$(pids_on n1 muster-shim)")"
    assert_step_carries_on
}

@test "a typo in plugstack.conf fails Muster's steps by name, and no other job" {
    set_plugstack tmpdri=/tmp
    launch srun --mpi=muster -N2 act mark=ran
    assert_failure
    assert_message 'plugstack.conf: "tmpdri=/tmp"'
    [[ ! -e ran.0 ]]
    launch sbatch --wait --quiet -N2 --wrap 'srun --mpi=none act mark=ran'
    assert_success
    marks_are ran 2
    assert_clean_logs
}

@test "users' text is neither a command nor a format" {
    local text='%n%s{}{0} $(touch run) `touch run`; touch run'
    launch env "PSM2_TEXT=$text" srun --mpi=muster -N2 --export=NONE --job-name="$text" /bin/bash -c \
        'echo "$PSM2_TEXT"; exec /run/cluster/bin/act init fence "1:abort=3,$0" await=never' "$text"$'\n\e[2J'
    assert_status 3
    assert_lines "$text"$'\n'"$text"
    assert_message "aborted with code 3: $text  [2J"
    [[ ! -e run ]]
}

@test "2n2p: values far larger than any real one arrive" {
    launch srun --mpi=muster -N2 act init put=40000000 fence=collect get=0 get=1 fence finalize
    assert_success
    assert_no_stderr
}
