# The node's topology: recorded once, trusted with care, shared with the ranks, and listed for an allocation.
load helpers
load machines

RECORD=/run/muster/topology.xml

setup_file() {
    start_cluster --nodes 4
    for node in n1 n2; do eventually as_root_on $node test -e $RECORD; done
}

assert_loads_from() { # ORIGIN
    launch env MUSTER_DEBUG=1 srun --mpi=muster -w n1 wireup full 8
    assert_success
    assert_stderr_has "the topology is loaded from $1"
}

# COMMAND: spoils n1's record with it, and puts it back afterwards.
assert_refuses_record_after() {
    as_root_on n1 sh -c "cp -p $RECORD $RECORD.good; $1"
    launch env MUSTER_DEBUG=1 srun --mpi=muster -w n1 wireup full 8
    as_root_on n1 mv $RECORD.good $RECORD
    assert_success
    assert_stderr_has "the topology is loaded from discovery"
}

assert_no_rank_discovers() { # MPI
    need_command strace
    need_program "reorder-$1"
    script traced << EOF
exec strace -f -e trace=open,openat,access,faccessat,faccessat2 -o "trace.\$SLURM_PROCID" reorder-$1
EOF
    local discovery='/sys/devices/system/cpu/cpu[0-9]*/topology'
    launch env OMPI_MCA_hwloc_base_verbose=1 srun --mpi=muster -N1 -n2 ./traced
    assert_output "ring of 2"
    assert_stderr_has "loading topology from XML"
    assert_equal "" "$(grep -l "$discovery" trace.0 trace.1 2>&1)"
    # The pattern does catch discovery.
    launch strace -f -o own lstopo-no-graphics
    grep -q "$discovery" own
}

@test "the shim loads the record that root wrote when slurmd started" {
    assert_equal "root 644" "$(as_root_on n1 stat -c '%U %a' $RECORD)"
    assert_loads_from $RECORD
}

@test "a record that is not root's alone, not whole or not from this boot is passed over" {
    assert_refuses_record_after "chown alice $RECORD"
    assert_refuses_record_after "chmod o+w $RECORD"
    assert_refuses_record_after "truncate -s 1000 $RECORD"
    assert_refuses_record_after "sed -i 's/<!-- boot ......../<!-- boot 00000000/' $RECORD"
    assert_refuses_record_after "rm $RECORD"
}

@test "a record is passed over once a fabric's driver has been loaded" {
    as_root_on n1 sh -c 'mount -t tmpfs class /sys/class && mkdir -p /sys/class/infiniband/hfi1_0'
    launch env MUSTER_DEBUG=1 srun --mpi=muster -w n1 true
    as_root_on n1 umount /sys/class
    assert_stderr_has "the topology is loaded from discovery"
}

@test "the site's file is recorded too, until it changes" {
    write_machine n1.xml 4
    use_machines
    as_root_on n1 sh -c "\$(find /run/cluster/muster -name muster-record-topology) topology=$WORK/%n.xml"
    assert_loads_from /run/muster/site-topology.xml
    write_machine n1.xml 3
    assert_loads_from "$WORK/n1.xml"
}

@test "a truncated topology file stops the launch and is named" {
    write_machine n1.xml 4
    truncate -s 900 n1.xml
    use_machines
    launch srun --mpi=muster -w n1 echo started
    assert_failure
    assert_output ""
    assert_message "$WORK/n1.xml" "not a whole hwloc XML topology"
}

@test "1n2p: no rank of the system's Open MPI discovers the topology" { assert_no_rank_discovers openmpi; }
@test "1n2p: no rank of Open MPI 5 discovers the topology" { assert_no_rank_discovers openmpi5; }

@test "1n2p: ranks without the node's /run get the topology, and no warning" {
    need_command bwrap
    # Open MPI would warn that it cannot copy between user namespaces.
    launch env OMPI_MCA_btl_vader_single_copy_mechanism=none \
        srun --mpi=muster -N1 -n2 bwrap --dev-bind / / --tmpfs /run/muster reorder-openmpi
    assert_output "ring of 2"
    assert_no_stderr
}

@test "muster topo compares by exit status, and shows a part of a machine" {
    write_machine a.xml 4 hfi1_0:0
    write_machine b.xml 4 hfi1_0:0:down
    write_machine c.xml 3 hfi1_0:0
    launch muster topo compare a.xml b.xml
    assert_status 0
    launch muster topo compare a.xml c.xml
    assert_status 1
    assert_output_has "the number of cores"
    launch muster topo compare a.xml /etc/passwd
    assert_status 2
    assert_message /etc/passwd
    launch muster topo show --cpu-set=3-4,99 a.xml
    assert_output_has "cpus=3-4"
    assert_output_has "OpenFabrics hfi1_0"
}

@test "muster inventory groups identical nodes and points out the others" {
    write_machine n1.xml 4 hfi1_0:1
    write_machine n2.xml 4 hfi1_0:1:down
    write_machine n3.xml 4 hfi1_0:1
    write_machine n4.xml 3
    use_machines
    launch salloc -Q -N4 -n8 --mem=10 sh -c 'muster inventory | grep -v "signature\|packages"'
    assert_output << EOF
n[1,3] (2 nodes)
  hfi1_0: Omni-Path, port 1 active, NUMA 1, CPUs 4-7

n2 (1 node)
  ODD: hfi1_0 port 1 is down
  hfi1_0: Omni-Path, port 1 down, NUMA 1, CPUs 4-7

n4 (1 node)
  ODD: hfi1_0 is missing
  ODD: fewer cores: 6 instead of 8
  no fabric device
EOF
    assert_no_stderr
    launch salloc -Q -N4 muster inventory --json
    assert_equal '["n3",0,"0011:7501:0000:0003","0x13"]' \
        "$(jq -c '.nodes[2] | [.name, .group, .devices[0].attributes["NodeGUID", "Port1LID"]]' <<< "$output")"
}

@test "muster inventory covers a heterogeneous job, and runs beside and inside a step" {
    launch salloc -Q -N1 : -N2 muster inventory
    assert_output_has "(3 nodes)"
    launch srun -N2 --exclusive --mpi=muster sh -c '[ $SLURM_PROCID = 1 ] || muster inventory'
    assert_output_has "(2 nodes)"
}

@test "muster inventory lists the nodes that it can, and names the others" {
    write_machine n1.xml 4
    use_machines
    launch salloc -Q -w n[1-2] muster inventory
    assert_status 1
    assert_output_has "n1 (1 node)"
    assert_message "n2: cannot open $WORK/n2.xml"
    launch muster inventory
    assert_message "needs an allocation"
}

@test "muster inventory shows a terminal whom it waits for" {
    write_machine n1.xml 4
    write_machine late.xml 4
    mkfifo n2.xml
    use_machines
    start_launch slow salloc -Q -w n[1-2] script -qec "muster inventory" /dev/null
    eventually grep -q "1 of 2 nodes have answered; waiting for n2" slow.out
    cat late.xml > n2.xml
    finish_launch slow
    assert_output_has "n[1-2] (2 nodes)"
}
