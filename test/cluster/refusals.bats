# A step that Muster refuses must leave the job's CPUs free.
load helpers

setup_file() { start_cluster --nodes 2 --cpus 2; }

# Runs the shell commands of standard input in a job, and then a step that needs all of it, which prints its number.
then_use_whole_job() {
    script job <<< "$(cat)"$'\nsrun --mpi=none --immediate=10 -N2 -n2 printenv SLURM_STEP_ID | uniq'
    launch salloc -Q -N2 --exclusive ./job
}

@test "no free port" {
    set_plugstack ports=45000-45000
    then_use_whole_job << 'END'
python3 -c 'import socket, subprocess
with socket.create_server(("::", 45000), family=socket.AF_INET6, dualstack_ipv6=True):
    subprocess.run("srun --mpi=muster touch ran; srun --mpi=muster -n1 touch ran : -n1 touch ran", shell=True)'
END
    assert_equal 2 "$(grep -c 'muster: all ports from 45000 to 45000 are in use' <<< "$stderr")"
    assert_output 1 # Only the heterogeneous step was made.
    [[ ! -e ran ]]
}

@test "a map that cannot be printed" {
    then_use_whole_job << 'END'
for options in '' --host=n2,n1 '-n2 --bind-to=core'; do
    srun --display-map $options touch ran > /dev/full && echo succeeded
    { sleep 0.1; srun --display-map $options true; } | true
done
END
    assert_equal 3 "$(grep -c 'muster: --display-map: .*No space left' <<< "$stderr")"
    assert_matches '^[0-9]+$' "$output"
}

@test "closed standard streams" {
    then_use_whole_job <<< 'srun --host=n2 touch ran <&- >&- 2>&-'
    assert_output 1
    [[ -e ran ]]
}

@test "a low limit of descriptors" {
    then_use_whole_job <<< 'for limit in 20 40 64; do (ulimit -n $limit; srun --mpi=muster touch ran); done'
    assert_equal 3 "$(grep -c 'muster: .*ulimit -Hn' <<< "$stderr")"
    assert_output 0
    [[ ! -e ran ]]
}

@test "a universe's socket that is taken" {
    then_use_whole_job << 'END'
python3 -c 'import os, socket, subprocess
with socket.socket(socket.AF_UNIX) as taken:
    taken.bind("\0muster:muster:%d:%s:mine" % (os.getuid(), os.environ["SLURM_JOB_ID"]))
    subprocess.run(["srun", "--universe=mine", "touch", "ran"])'
END
    assert_message 'is taken, but nobody answers'
    assert_output 0
    [[ ! -e ran ]]
}

@test "a layout that is not the plan's" {
    cc -shared -fPIC -I"${MUSTER_TEST_SLURM:-/usr}/include" -o meddler.so "$BATS_TEST_DIRNAME/programs/spank/meddler.c"
    echo "required $WORK/meddler.so" >> "$CLUSTER_FILES/etc/plugstack.conf"
    then_use_whole_job <<< 'srun --host=n1:2,n2:2 touch ran; echo $?'
    assert_message 'Slurm has put rank 1 on n2, and the plan on n1'
    assert_output $'1\n1'
    [[ ! -e ran ]]
}
