# What ranks are told: PMIx keys with their types and values, session directories, fabric key and coordinates.

load helpers

setup_file() { start_cluster --nodes 4 --cpus 4; }

# Prints keys in a step of uneven shape that leaves out the first node: n2 has ranks 0 and 3, n3 has 1, 4
# and 5, and n4 has 2.
keys_of_uneven_step() {
    printf '%s\n' n2 n3 n4 n2 n3 n3 > layout
    launch salloc --quiet -N4 --exclusive \
        env SLURM_HOSTFILE=layout srun --mpi=muster -n6 -m arbitrary keys "$@"
    assert_success
}

assert_all_ranks_say() { assert_equal "$1" "$(cut -d' ' -f2- <<< "$output" | sort -u)"; }

@test "job: sizes and counts, where the universe is the allocation" {
    keys_of_uneven_step job:{job_size,num_nodes,num_apps,offset,universe_size,max_procs}
    assert_all_ranks_say "6 3 1 0 16 16"
}

@test "job: the id and the policies are the same for all, and each node has a server of its own" {
    keys_of_uneven_step job:{job_id,mapby,rankby,bindto,server_nspace}
    assert_output_lacks MISSING
    assert_output_lacks WRONG_TYPE
    assert_all_ranks_say "${lines[0]#* }"
    keys_of_uneven_step job:server_rank
    assert_lines $'0 0\n1 1\n2 2\n3 0\n4 1\n5 1'
}

@test "job: the node map and the process map" {
    printf '%s\n' n2 n3 n4 n2 n3 n3 > layout
    SLURM_HOSTFILE=layout launch srun --mpi=muster -n6 -m arbitrary maps
    assert_success
    assert_all_ranks_say "n2=0,3 n3=1,4,5 n4=2"
}

@test "application: number, size, leader, arguments and directory" {
    mkdir elsewhere
    launch srun --mpi=muster -N2 -n3 --chdir="$WORK/elsewhere" keys appnum job:{app_size,app_leader,wdir}
    assert_all_ranks_say "0 3 0 $WORK/elsewhere"
    launch srun --mpi=muster -N2 keys job:app_argv appnum
    assert_matches "^[01] [^ ]*keys job:app_argv appnum 0$" "${lines[0]}"
}

@test "application: each program of --multi-prog has its own" {
    printf '%s\n' "0-1 keys appnum app_rank job:app_size job:app_leader job:num_apps" \
        "2-4 keys appnum app_rank job:app_size job:app_leader app=0:app_size" > programs
    launch srun --mpi=muster -N2 -n5 -m cyclic --multi-prog programs
    assert_lines <<'END'
0 0 0 2 0 2
1 0 1 2 0 2
2 1 0 3 2 2
3 1 1 3 2 2
4 1 2 3 2 2
END
}

@test "application: each component of a heterogeneous step has its own" {
    local keys=(keys appnum app_rank global_rank job:{app_size,app_leader,num_apps,job_size} hostname)
    launch salloc --quiet -N3 --exclusive srun --mpi=muster -wn3 -N1 -n2 "${keys[@]}" : -wn1,n2 -N2 -n2 "${keys[@]}"
    assert_lines <<'END'
0 0 0 0 2 0 2 4 n3
1 0 1 1 2 0 2 4 n3
2 1 0 2 2 2 2 4 n1
3 1 1 3 2 2 2 4 n2
END
}

@test "node: id, name, sizes, peers and leader" {
    keys_of_uneven_step node_id hostname job:{local_size,node_size,local_peers,local_leader}
    assert_lines <<'END'
0 0 n2 2 2 0,3 0
1 1 n3 3 3 1,4,5 1
2 2 n4 1 1 2 2
3 0 n2 2 2 0,3 0
4 1 n3 3 3 1,4,5 1
5 1 n3 3 3 1,4,5 1
END
}

@test "node: another node's keys, by its name" {
    keys_of_uneven_step node=n3:{local_size,local_peers,local_leader}
    assert_all_ranks_say "3 1,4,5 1"
}

@test "node: physical memory and topology signature" {
    keys_of_uneven_step job:{memory,signature}
    local memory signature
    read -r _ memory signature <<< "${lines[0]}"
    assert_all_ranks_say "$memory $signature"
    assert_equal "$(hwloc-info --disallowed root | sed -n 's/^ *total memory = //p')" "$memory"
    assert_matches "[0-9]" "$signature"
}

@test "rank: global, application, local and node rank" {
    keys_of_uneven_step global_rank app_rank local_rank node_rank
    assert_lines <<'END'
0 0 0 0 0
1 1 1 0 0
2 2 2 0 0
3 3 3 1 1
4 4 4 1 1
5 5 5 2 2
END
}

@test "rank: any rank's host name, local rank, node rank and application" {
    keys_of_uneven_step 5:{hostname,local_rank,node_rank,appnum} 2:hostname
    assert_all_ranks_say "n3 2 2 0 n4"
}

@test "rank: the cpuset and locality are those of the mask that Slurm gave the task" {
    (($(nproc --all) >= 2)) || missing "two CPUs"
    start_cluster --nodes 2 --cpus "$(nproc --all)" --conf TaskPlugin=task/affinity
    script report <<'END'
echo "$(keys cpuset 0:cpuset) $(taskset --cpu-list --pid $$ | sed 's/.* //')"
END
    launch srun --mpi=muster -N1 -n2 --exclusive --cpu-bind=map_cpu:1,0 ./report
    assert_lines $'0 hwloc:1 hwloc:1 1\n1 hwloc:0 hwloc:1 0'

    launch srun --mpi=muster -N1 -n2 --exclusive --cpu-bind=map_cpu:1,0 keys locality
    for rank in 0 1; do
        local cpu=$((1 - rank)) locality
        locality=$(sed -n "s/^$rank /:/p" <<< "$output"):
        assert_matches ":HT$(hwloc-calc --physical-input pu:$cpu --intersect pu):" "$locality"
        assert_matches ":CR$(hwloc-calc --physical-input pu:$cpu --intersect core):" "$locality"
        assert_matches ":SK$(hwloc-calc --physical-input pu:$cpu --intersect package):" "$locality"
    done

    launch srun --mpi=muster -N2 --ntasks-per-node=2 --exclusive --cpu-bind=map_cpu:0,0 keys package_rank
    assert_lines $'0 0\n1 1\n2 0\n3 1'
}

@test "directories: session, namespace and rank are nested, private, and gone afterwards" {
    script report <<'END'
read -r _ session namespace own < <(keys job:tmpdir job:nsdir procdir)
[[ $namespace == "$session"/* && $own == "$namespace"/* ]] && mkdir "$own/made" && touch "$own/made/file" &&
    echo "$own" > "directory.$SLURM_PROCID" && stat --printf='%a %U ' "$session" "$namespace" "$own" && echo .
END
    launch --user bob srun --mpi=muster -N2 --ntasks-per-node=2 ./report
    assert_success
    assert_equal "700 bob 700 bob 700 bob ." "$(sort -u <<< "$output")"
    assert_equal 4 "$(sort -u directory.* | wc -l)"
    as_root_on n1 test ! -e "$(< directory.0)"
    as_root_on n2 test ! -e "$(< directory.3)"
}

print_key_forms() { # [SRUN_OPTION]...
    script forms <<'END'
echo $(/run/cluster/bin/keys job:credential) $OMPI_MCA_orte_precondition_transports \
    $PMIX_MCA_opa_precondition_transports $FI_PSM2_UUID $FI_PSM3_UUID $FI_OPX_UUID
END
    launch srun --mpi=muster -N3 -n5 "$@" ./forms
    assert_success
}

assert_one_key_in_all_forms() {
    local key digits uuid
    read -r _ key _ <<< "${lines[0]}"
    assert_matches '^[0-9a-f]{16}-[0-9a-f]{16}$' "$key"
    read -r _ _ _ _ _ _ digits <<< "${lines[0]}"
    assert_matches '^[0-9a-f]{32}$' "$digits"
    assert_equal "${key/-/}" "$digits"
    uuid=${digits:0:8}-${digits:8:4}-${digits:12:4}-${digits:16:4}-${digits:20}
    assert_all_ranks_say "$key $key $key $uuid $uuid $digits"
}

@test "fabric key: every task has the same one, in every form" {
    print_key_forms
    assert_one_key_in_all_forms
}

@test "fabric key: it arrives despite --export=NONE" {
    print_key_forms --export=NONE
    assert_one_key_in_all_forms
}

@test "fabric key: it replaces inherited values" {
    export OMPI_MCA_orte_precondition_transports=0000000100000001-0000000100000001
    export PMIX_MCA_opa_precondition_transports=old FI_PSM2_UUID=old FI_PSM3_UUID=old FI_OPX_UUID=old
    print_key_forms
    assert_one_key_in_all_forms
    assert_output_lacks "$OMPI_MCA_orte_precondition_transports"
}

@test "fabric key: each step of a job draws its own, and no 32-bit word repeats or is zero" {
    launch salloc --quiet -N1 bash -c 'for _ in {1..8}; do srun --mpi=muster printenv FI_OPX_UUID; done'
    assert_success
    assert_equal 32 "$(fold -w8 <<< "$output" | grep -v 00000000 | sort -u | wc -l)"
}

@test "coordinates: local rank, node index and 0, in variables that replace inherited ones" {
    printf '%s\n' n2 n3 n4 n2 n3 n3 > layout
    MUSTER_FABRIC_COORD=old MPI_LOCALRANKID=9 MPI_LOCALNRANKS=9 SLURM_HOSTFILE=layout \
        launch srun --mpi=muster -n6 -m arbitrary \
        bash -c 'echo $SLURM_PROCID $MUSTER_FABRIC_COORD $MPI_LOCALRANKID $MPI_LOCALNRANKS'
    assert_lines <<'END'
0 0,0,0 0 2
1 0,1,0 0 3
2 0,2,0 0 1
3 1,0,0 1 2
4 1,1,0 1 3
5 2,1,0 2 3
END
}

@test "coordinates: as PMIx data, of a node and of a rank on another node" {
    keys_of_uneven_step node=n3:coordinates 2:coordinates
    assert_all_ranks_say "0,1,0 0,2,0"
}

@test "coordinates: as PMIx data, of the rank itself" {
    keys_of_uneven_step coordinates
    # From version 5 on, OpenPMIx answers for a rank with its node's value.
    if pkg-config --atleast-version=5 pmix; then
        assert_lines $'0 0,0,0\n1 0,1,0\n2 0,2,0\n3 0,0,0\n4 0,1,0\n5 0,1,0'
    else
        assert_lines $'0 0,0,0\n1 0,1,0\n2 0,2,0\n3 1,0,0\n4 1,1,0\n5 2,1,0'
    fi
}
