# Names, groups, Sessions, queries, events and logs.

load helpers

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

@test "2n4p: a message that all ranks log is printed once, and counted" {
    launch srun --mpi=muster -N2 --ntasks-per-node=2 services logs
    assert_success
    assert_lines $'ok size=4\none rank says this'
    assert_equal $'all ranks say %n this\nmuster: "all ranks say %n this" was logged 3 more times' "$stderr"
}

@test "3n7p: Open MPI 5 makes communicators from a Session's groups, or is told why it cannot" {
    need_program session-openmpi5
    launch srun --mpi=muster -N3 -n7 -m plane=3 session-openmpi5
    if [[ $stderr == *"build Muster with OpenPMIx 5"* ]]; then
        assert_failure
        assert_message "uses PMIx groups" "the shim has OpenPMIx 6"
        return
    fi
    assert_success
    assert_lines $'world has 7\neven has 4\nodd has 3'
}
