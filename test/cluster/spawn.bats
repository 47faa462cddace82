# MPI_Comm_spawn and PMIx_Spawn. The job has 3 nodes of 2 slots.

load helpers

setup_file() { start_cluster --nodes 3 --cpus 2; }

# PARENTS ARGUMENT...: one parent to a node.
spawner() { launch salloc --quiet -N3 --exclusive srun --mpi=muster -N"$1" -n"$1" "${program:-spawner-openmpi}" "${@:2}"; }

# Columns of the children's lines, such as 2,8 for their names and nodes.
children() { grep '^child' <<< "$output" | sort | cut -d' ' -f"$1" | paste -sd,; }

@test "3 parents spawn into the free slots and share their key, with Open MPI 4.1 and 5" {
    for program in spawner-openmpi spawner-openmpi5; do
        need_program $program
        spawner 3 3
        assert_success
        assert_output_has "ok universe 6"
        assert_equal "1.0 n1,1.1 n2,1.2 n3" "$(children 2,8)"
        assert_equal 1 "$(grep -o 'key .*' <<< "$output" | sort -u | wc -l)"
        assert_no_stderr
    done
}

@test "a bare srun spawns within its own allocation" {
    launch srun --mpi=muster -n1 --exclusive spawner-openmpi 1 fate=late
    assert_success
    assert_output_has "the late child is done"
}

@test "spawn_multiple gives true application numbers" {
    spawner 1 3 multiple=1
    assert_success
    assert_equal "1.0 0,1.1 1,1.2 1" "$(children 2,6)"
}

@test "the host, hostfile and map_by keys place the children" {
    spawner 1 2 host=n3:2
    assert_equal "n3,n3" "$(children 8)"
    printf 'n3 slots=1\nn2 slots=1\n' > hosts
    spawner 1 2 hostfile=hosts
    assert_equal "n3,n2" "$(children 8)"
    spawner 1 3 map_by=node
    assert_equal "n1,n2,n3" "$(children 8)"
}

@test "the bind_to, wdir and env keys reach the children" {
    mkdir -m 777 elsewhere
    spawner 1 1 host=n2 bind_to=hwthread wdir="$WORK/elsewhere" env='GREETING=$(hello)'
    assert_success
    assert_equal '1 elsewhere $(hello)' "$(children 10,12,14)"
}

@test "children spawn in turn" {
    spawner 1 1 generations=3
    assert_success
    assert_equal "1.0,2.0,3.0" "$(children 2)"
}

@test "parents that spawn at the same moment get different slots" {
    spawner 3 1 each=1
    assert_success
    assert_equal "n1,n2,n3" "$(children 8)"
}

@test "a parent reuses the slots of children that it has parted from" {
    spawner 1 5 rounds=3
    assert_success
    assert_output_has "ok universe"
    assert_equal 15 "$(grep -c '^child' <<< "$output")"
}

@test "children get node ranks of their own, and their values outlast them" {
    launch salloc --quiet -N2 --exclusive srun --mpi=muster -N1 -n1 -w n1 services spawn-tree
    assert_success
    assert_lines $'child node_rank=1 global_rank=1\nchild node_rank=0 global_rank=2\nok size=1'
}

@test "a parent's shim does not grow with the steps that it has spawned" {
    launch salloc --quiet -N1 --exclusive srun --mpi=muster -n1 \
        sh -c 'SHIM_PID=$(pgrep --parent $PPID --exact muster-shim) exec services spawn-many'
    assert_success
    [[ -z ${MUSTER_TEST_SANITIZED-} ]] || skip "a sanitizer keeps freed memory"
    ((lines[1] - lines[0] < 600))
}

@test "too few slots, a missing program or a missing directory is an error for the parent to handle" {
    spawner 1 6
    assert_success
    assert_output_has "refused"
    assert_message "slots"
    spawner 1 1 program=no-such-program
    assert_output_has "refused"
    assert_message 'no program "no-such-program"'
    spawner 1 1 wdir=/no/such/directory
    assert_output_has "refused"
    assert_message "/no/such/directory"
}

@test "a child's failure ends the spawn tree with the child's status" {
    spawner 2 2 fate=abort
    assert_status 9
    assert_message "in the spawned step" "rank 1 on node n2 aborted with code 9"
    spawner 2 2 fate=kill
    assert_status 137
    assert_message "in the spawned step" "killed by signal 9"
}

@test "a child that is no MPI program does not leave its parent waiting" {
    spawner 1 1 program=true
    assert_status 1
    assert_message "before initializing"
}

@test "srun waits for a child that outlasts its parent, and takes its status" {
    spawner 1 2 fate=late
    assert_success
    assert_output_has "the late child is done"
    spawner 1 2 fate=status
    assert_status 5
}

@test "no child outlives a killed srun" {
    script job << 'END'
srun --mpi=muster -N1 -n1 spawner-openmpi 3 fate=stay > children & srun=$!
until [ "$(wc -l < children)" = 3 ]; do sleep 0.05; done
kill -KILL $srun
while [ -n "$(squeue --steps --noheader)" ]; do sleep 0.1; done
END
    launch salloc --quiet -N3 --exclusive ./job
    assert_success
}

@test "cancelling a step ends the children that have outlasted its ranks" {
    script job << 'END'
srun --mpi=muster -N1 -n1 sh -c 'spawner-openmpi 1 fate=orphan && touch done' & srun=$!
until [ -e done ]; do sleep 0.05; done
sleep 0.5
scancel $SLURM_JOB_ID.0
wait $srun
END
    launch salloc --quiet -N2 --exclusive ./job
    assert_failure
    assert_message "the step was cancelled"
}

@test "mpi4py's MPIPoolExecutor works from one task" {
    /usr/bin/python3 -c 'import mpi4py' || missing "python3-mpi4py"
    cat > pool.py << 'END'
from mpi4py.futures import MPIPoolExecutor

if __name__ == "__main__":
    with MPIPoolExecutor() as pool:
        print(sum(pool.map(abs, range(-100, 0))))
END
    launch salloc --quiet -N2 --exclusive srun --mpi=muster -N1 -n1 /usr/bin/python3 pool.py
    assert_success
    assert_output 5050
}
