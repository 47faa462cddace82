# The test cluster itself, and the checks that all other tests rely on. Each test starts its own cluster.

load helpers

@test "the check for leftovers finds a process, a socket, a file and a drained node" {
    start_cluster --nodes 2
    launch --user root leftovers
    assert_success
    inside --node n2 touch /dev/shm/stale /tmp/stale
    inside --node n1 setsid --fork python3 -c \
        'import socket, time; s = socket.create_server(("", 4096)); open("up", "w"); time.sleep(60)' &> /dev/null
    eventually test -e up
    as_root_on head scontrol update NodeName=n2 State=DRAIN Reason=trial
    launch --user root leftovers
    assert_failure
    for found in python3 ':1000 ' /dev/shm/stale /tmp/stale 'node n2 is drained'; do assert_output_has "$found"; done
    launch --user root leftovers --remove
    assert_success
}

@test "a cluster ends when its owner is killed" {
    sleep 60 3>&- &
    local owner=$! doomed
    doomed=$(cluster up --owner $owner --nodes 1)
    [[ -e /proc/$doomed/root/run/cluster ]]
    kill -KILL $owner
    wait $owner || true
    eventually test ! -e "/proc/$doomed/root"
}

@test "each node has its own host name, networks and /tmp, and the users are ordinary" {
    start_cluster --nodes 2 --aliases --second-network
    inside --node n1 touch /tmp/mine
    script report <<'END'
echo $SLURMD_NODENAME $HOSTNAME $(id -un) $(hostname -I) $(ls /tmp)
END
    launch --user bob srun --mpi=none -N2 ./report
    assert_lines <<'END'
n1 host1 bob 10.77.0.2 10.78.0.2 mine
n2 host2 bob 10.77.0.3 10.78.0.3
END
    inside --node n1 rm /tmp/mine
}

@test "an IPv6 cluster has no other addresses" {
    start_cluster --nodes 2 --ipv6
    launch srun --mpi=none -N2 bash -c 'echo $(hostname -I)'
    assert_lines $'fd77::2\nfd77::3'
}

@test "nodes have cgroups of their own, which go with the cluster" {
    need_cgroups
    start_cluster --nodes 2 --cgroups --conf ProctrackType=proctrack/cgroup
    launch srun --mpi=none -N2 grep -o 'freezer:.*' /proc/self/cgroup
    assert_success
    assert_output_has job_1/step_0
    assert_nothing_left
    local group
    group=/sys/fs/cgroup/freezer$(sed -n 's/.*:freezer://p' "/proc/$CLUSTER/cgroup")
    [[ -d $group/n2 ]]
    cd / && cluster down && unset CLUSTER
    [[ ! -e $group ]]
}
