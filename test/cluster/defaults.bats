# The options of sbatch and salloc are defaults for that job's own steps.
load helpers

setup_file() { start_cluster --nodes 4 --cpus 2; }

@test "defaults yield to every layout of srun's own" {
    printf '%s\n' n3 n1 > hosts
    script job << 'END'
for options in -r1\ -N2 '-m plane=2 -n4 -N2' '-m arbitrary -w n3,n1' --ntasks-per-core=1 '-n1 whereami : -n2'; do
    srun $options whereami | sort | cut -d' ' -f2 | xargs
done
SLURM_HOSTFILE=hosts srun whereami | sort | cut -d' ' -f2 | xargs
END
    launch salloc -Q -N4 --exclusive ./job
    local plain=$output
    for defaults in --bind-to=core '--host=n4:2 --map-by=node'; do
        read -ra words <<< "$defaults"
        launch salloc -Q -N4 --exclusive "${words[@]}" ./job
        assert_output "$plain"
        assert_stderr_lacks muster
    done
}

@test "a small -n keeps the job's list, and -N overrides it" {
    launch salloc -Q -N4 --exclusive --host=n3:2,n2:2 srun -n2 whereami
    assert_nodes 'n3 n3'
    assert_no_stderr
    launch salloc -Q -N4 --exclusive --host=n3:2,n2:2 srun -N2 -n2 whereami
    assert_nodes 'n1 n2'
    launch salloc -Q -N4 --exclusive --host=n3:2,n2:2 srun --mpi=none -n2 whereami
    assert_nodes 'n1 n2'
}

@test "defaults yield to options that they contradict, but a default that is wrong is reported" {
    launch salloc -Q -N2 -w n1,n2 --exclusive --host=n2,n1 srun -x n1 -n1 whereami
    assert_nodes n2
    launch salloc -Q -N2 -w n1,n2 --exclusive --map-by=ppr:1:node srun -N1 -n2 whereami
    assert_nodes 'n1 n1'
    launch salloc -Q -N2 -w n1,n2 --exclusive --host=+n1:2 --map-by=node srun -n4 whereami
    assert_nodes 'n1 n2 n1 n2'
    launch salloc -Q -N2 -w n1,n2 --exclusive --host=n4 srun -n1 whereami
    assert_failure
    assert_message '"n4" is outside the allocation'
}

@test "a job that is submitted from a job has only its own options" {
    script inner <<< 'srun -n4 whereami'
    script job << 'END'
unset SLURM_JOB_ID SLURM_JOBID SLURM_NTASKS SLURM_NPROCS SLURM_JOB_NUM_NODES SLURM_JOB_NODELIST
sbatch -Q --wait -N2 -w n2,n3 --exclusive -o batch ./inner
salloc -Q -N2 -w n2,n3 --exclusive ./inner > allocated
srun -N2 -w n2,n3 -n4 whereami > alone
salloc -Q -N2 -w n2,n3 --exclusive --bind-to=none ./inner > bound
END
    launch salloc -Q -w n1 --exclusive --host=n1 --map-by=node ./job
    assert_success
    for file in batch allocated alone bound; do
        output=$(< $file)
        assert_nodes 'n2 n2 n3 n3'
    done
}

@test "the job's --app is the command only of its steps that have none" {
    echo '-n 1 echo app' > apps
    launch salloc -Q --app=apps sh -c 'srun; srun -n1 echo own; srun --mpi=none'
    assert_output $'app\nown'
    assert_message 'no command'
}
