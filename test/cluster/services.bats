# Names, groups, Sessions, queries, events and logs.

load helpers
load mishaps

setup_file() { start_cluster --nodes 3; }

service() { # SCENARIO
    launch srun --mpi=muster -N2 --ntasks-per-node=2 services "$1"
    assert_success
    assert_output "ok size=4"
    assert_no_stderr
}

@test "2n4p: a name is unique, is seen in its range, and only its owner withdraws it" { service ranges; }
@test "2n4p: a lookup waits for its name, or times out" { service waiting; }
@test "2n4p: a name vanishes with its owner" { service vanishing; }
@test "2n4p: an event reaches its range, once" { service events; }
@test "2n4p: queries know the namespaces and the process sets" { service queries; }
@test "2n4p: groups across nodes get context ids of their own" { service groups; }
@test "2n4p: what is not supported is refused" { service unsupported; }

@test "2n4p: a message that all ranks log is printed once and counted, if it asks for that" {
    launch srun --mpi=muster -N2 --ntasks-per-node=2 services logs
    assert_success
    assert_lines "$(printf '%s\n' 'ok size=4' 'one rank says this' 'each rank says this'{,,,})"
    assert_equal $'all ranks say %n this\nmuster: "all ranks say %n this" was logged 3 more times' "$stderr"
}

@test "3n7p: Open MPI 5 makes communicators from a Session's groups" {
    need_program session-openmpi5
    launch srun --mpi=muster -N3 -n7 -m plane=3 session-openmpi5
    assert_success
    assert_lines $'world has 7\neven has 4\nodd has 3'
}

@test "2n4p: an event reaches a node whose shim starts after it was sent" {
    start_cluster --nodes 2
    wrap_shim "while [[ \$SLURMD_NODENAME == n2 && ! -e $WORK/notified ]]; do /bin/sleep 0.1; done; /bin/sleep 0.2; exec"
    service early-event
}

@test "a log that srun's stream cannot take holds up neither the step's end nor another step" {
    mkfifo -m 666 full
    script job << 'END'
exec 9<> full
dd if=/dev/zero of=full oflag=nonblock 2> /dev/null
srun --mpi=muster --universe=u -N1 -n2 --exact act init survive fence 0:log=5000 mark=up await=go 0:raise=9 await=never 2>&9 &
until [[ -e up.0 ]]; do sleep 0.1; done
srun --mpi=muster --universe=u -N1 -n2 --exact wireup full 8
touch go
until [[ -e term.1 ]]; do sleep 0.1; done
cat <&9 > drained &
wait %1
echo "status $?"
until grep -aq 'muster: rank 0' drained; do sleep 0.1; done
kill $!
END
    launch salloc --quiet -N1 --exclusive ./job
    assert_output_has "ok size=2"
    assert_output_has "status 137"
    grep -aq 'x\{5000\}' drained
}
