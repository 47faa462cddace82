# Ports, addresses, and nodes that cannot be reached.

load helpers
load mishaps
setup_file() { start_cluster --nodes 3 --cpus 2 --second-network --conf SrunPortRange=40000-40999; }

# HOST RULE: a rule for what comes in to one of the test cluster's hosts.
firewall() {
    need_command nft
    as_root_on "$1" nft "add table inet test; add chain inet test in { type filter hook input priority 0; };
                         add rule inet test in $2"
}

open_firewall() { as_root_on "$1" nft delete table inet test; }

muster_ports='tcp dport 7000-7099'
wire_up=(act init put=100 fence=collect get=0 fence finalize)

assert_listeners_match() { # REGEX
    start_step 3 srun --mpi=muster -N3 act init fence mark=up await=go finalize
    local all
    all=$(for host in head n1 n2 n3; do listeners_on $host; done)
    finish_step
    assert_success
    assert_equal 7 "$(wc -l <<< "$all")"
    assert_equal "" "$(grep -Ev ":$1\$" <<< "$all")"
}

@test "all listeners stay inside SrunPortRange, or inside ports=" {
    assert_listeners_match '40[0-9]{3}'
    set_plugstack ports=7000-7009
    assert_listeners_match '700[0-9]'
}

@test "too few ports give a clear error" {
    set_plugstack ports=7000-7000
    launch srun --mpi=muster -N2 "${wire_up[@]}"
    assert_status 1
    assert_message "all ports from 7000 to 7000 are in use"
}

@test "a coordinator's port that is closed to all nodes gives one line" {
    set_plugstack ports=7000-7099 timeout=4
    for action in "reject with tcp reset" drop; do
        firewall head "$muster_ports $action"
        launch srun --mpi=muster -N3 "${wire_up[@]}"
        open_firewall head
        assert_failure
        assert_message "node n1 cannot reach srun's node at 10.77.0.1 port 70"
    done
}

@test "a coordinator's port that is closed to some nodes names them" {
    set_plugstack ports=7000-7099 timeout=4
    firewall head "ip saddr != 10.77.0.2 $muster_ports drop"
    launch srun --mpi=muster -N3 "${wire_up[@]}"
    open_firewall head
    assert_failure
    assert_message "n[2-3]" 10.77.0.1 "port 70"
}

@test "a shim's port is closed" {
    set_plugstack ports=7000-7099 timeout=4
    for action in "reject with tcp reset" drop; do
        firewall n1 "iifname != lo $muster_ports $action"
        launch srun --mpi=muster -N3 "${wire_up[@]}"
        open_firewall n1
        assert_status 1
        assert_message "cannot reach node n1 at 10.77.0.2 port 70"
    done
}

@test "shims that cannot reach each other on one network use the other" {
    firewall n1 "ip saddr 10.77.0.3-10.77.0.4 tcp dport 40000-40999 drop"
    launch srun --mpi=muster -N3 "${wire_up[@]}"
    open_firewall n1
    assert_success
    assert_no_stderr
}

@test "the link between two nodes is cut as they exchange data" {
    set_plugstack timeout=4
    start_step 2 srun --mpi=muster -N2 -w n1,n2 act init fence mark=up await=go fence finalize
    firewall n1 "ip saddr { 10.77.0.3, 10.78.0.3 } drop"
    finish_step
    open_firewall n1
    assert_status 1
    assert_message "node n2 cannot reach node n1 at 10.7" port
}

@test "a node falls silent while the ranks compute" {
    set_plugstack timeout=4
    start_step 3 srun --mpi=muster -N3 act init fence mark=up await=never
    as_root_on n3 ip link set eth0 down
    eventually grep -q muster: step.err
    as_root_on n3 ip link set eth0 up
    finish_launch step
    assert_status 1
    assert_message "cannot reach node n3 at 10.77.0.4 port 40"
}

@test "IPv6 alone is enough, and node names need not be host names" {
    start_cluster --nodes 3 --cpus 2 --ipv6 --aliases
    launch srun --mpi=muster -N3 -n6 wireup direct 100
    assert_success
    assert_no_stderr
    start_step 3 srun --mpi=muster -N3 act init fence mark=up await=never
    signal_on n2 muster-shim KILL
    finish_launch step
    assert_message "the shim on node n2 has died"
}
