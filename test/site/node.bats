# Placement beside srun's options for GPUs, memory and threads, on the node that test/site/guest describes.
load helpers
load ../cluster/differential

WHOLE=(salloc -Q --exclusive --gpus=4)
P0=0,2,4,6,8,10,12,14 P1=1,3,5,7,9,11,13,15

@test "the node is as described, to plain srun" {
    assert_steps cpus,memory,gpus "${WHOLE[@]}" << END
--mpi=none -n2 --cpu-bind=sockets --mem-bind=local --gpu-bind=closest | $P0 bind:0 01 / $P1 bind:1 23
END
}

@test "GPUs follow the ranks' CPUs, in the device cgroup too" {
    printf 'rank 0=n1 slot=1:0\nrank 1=n1 slot=0:0\n' > ranks
    assert_steps cpus,gpus,visible "${WHOLE[@]}" << END
-n4 --map-by=package --bind-to=core --gpu-bind=closest | 0,8 01 0,1 / 2,10 01 0,1 / 1,9 23 0,1 / 3,11 23 0,1
-n2 --map-by=package --gpu-bind=single:1 | $P0 0 0 / $P1 2 0
-n4 --map-by=package --rank-by=slot --gpu-bind=single:1 | $P0 0 0 / $P1 2 0 / $P0 1 0 / $P1 3 0
--rankfile=ranks --gpu-bind=single:1 | 1,9 2 0 / 0,8 0 0
--rankfile=ranks --gpus-per-task=2 | 1,9 23 0,1 / 0,8 01 0,1
-n1 --rankfile=ranks --gpus-per-task=1 | 1,9 0123 2
-n1 --bind-to=core --gpus-per-task=1 | 0,8 0 0
-n1 --rankfile=ranks --gpu-bind=closest | 1,9 0123 2,3
-n2 --map-by=package --gpus-per-task=1 | $P0 0 0 / $P1 2 0
-n2 -c2 --map-by=package --gpus-per-task=1 | 0,8 0 0 / 1,9 2 0
--map-by=package --gpus-per-task=1 | $P0 0 0 / $P0 1 0 / $P1 2 0 / $P1 3 0
-n4 --map-by=package --ntasks-per-gpu=2 | $P0 0 0 / $P0 0 0 / $P1 2 0 / $P1 2 0
-n2 --map-by=package --gpus=2 --gpu-bind=closest | $P0 0 0 / $P1 2 0
--map-by=package --gres=gpu:2 --ntasks-per-gpu=1 | $P0 0 0 / $P1 2 0
-n2 --map-by=package --gpu-bind=map_gpu:3,0 | $P0 3 0 / $P1 0 0
END
}

@test "--accel-bind gives what it gives under Slurm's own binding" {
    launch "${WHOLE[@]}" srun -n2 --cpu-bind=sockets --accel-bind=g circumstances
    assert_output_has "1 node=n1 cpus=$P1 "
    local plain=$output
    launch "${WHOLE[@]}" srun -n2 --map-by=package --accel-bind=g circumstances
    assert_lines "$plain"
}

@test "a job's GPU options hold for its placed steps" {
    assert_steps gpus salloc -Q --gpus=4 --ntasks-per-gpu=2 --exclusive << 'END'
--map-by=hwthread | 0 / 0 / 1 / 1 / 2 / 2 / 3 / 3
--host=n1:3 --cpu-bind=map_cpu:0,2,4 | 0 / 0 / 1
END
    assert_steps cpus,gpus salloc -Q -n2 --gpus-per-task=2 --exclusive << END
--map-by=package | $P0 01 / $P1 23
END
}

@test "a job that has some of the node's GPUs gets lists of its own" {
    # The outer job takes GPU 0.
    assert_steps gpus,visible salloc -Q -n1 --gpus=1 env -u SLURM_JOB_ID -u SLURM_JOBID -u SLURM_GPUS -u SLURM_NTASKS -u SLURM_NPROCS \
        salloc -Q -c14 --gpus=3 env -u SLURM_CPUS_PER_TASK -u SLURM_TRES_PER_TASK << 'END'
-n2 --map-by=package --gpus-per-task=1 | 1 0 / 2 0
END
}

@test "local memory follows the ranks' CPUs" {
    assert_steps memory "${WHOLE[@]}" << 'END'
-n2 --map-by=package --mem-bind=local | bind:0 / bind:1
-n2 --map-by=package --mem-bind=local --exact | bind:0 / bind:1
-n2 --map-by=package --mem-bind=prefer,local | prefer:0 / prefer:1
-n2 --map-by=package --mem-bind=map_mem:1,0 | bind:1 / bind:0
-n2 --map-by=package | default / default
END
}

@test "threads are counted and used as srun is told" {
    assert_steps cpus,width "${WHOLE[@]}" << 'END'
-n2 -c2 --threads-per-core=1 --bind-to=core | 0,2 2 / 4,6 2
-n2 -c2 --hint=nomultithread --bind-to=core | 0,2 2 / 4,6 2
-n2 --threads-per-core=1 --map-by=package | 0,2,4,6 - / 1,3,5,7 -
-n2 -c2 --bind-to=core | 0,8 2 / 2,10 2
-n2 -c3 --bind-to=core | 0,2,8,10 3 / 4,6,12,14 3
-n2 -c6 --bind-to=core | 0,2,4,8,10,12 6 / 1,3,5,9,11,13 6
-n2 -c4 --map-by=package | 0,2,8,10 4 / 1,3,9,11 4
-n3 -c1 --map-by=hwthread | 0 1 / 8 1 / 2 1
END
    assert_steps cpus salloc -Q -n4 --threads-per-core=1 -m block:block << 'END'
--bind-to=core | 0 / 2 / 4 / 6
END
}

@test "an --exact step gets the cores that its binding needs" {
    assert_steps cpus "${WHOLE[@]}" << 'END'
-n2 --exact --bind-to=core | 0,8 / 2,10
-n2 --exact --map-by=package | 0,8 / 1,9
-n2 --exclusive --map-by=slot:PE=2 | 0,2,8,10 / 4,6,12,14
-n2 --exact --map-by=package:PE=2 | 0,2,8,10 / 1,3,9,11
-n2 --exact --map-by=slot:PE=3 | 0,2,4,8,10,12 / 1,3,6,9,11,14
END
}

@test "--exact steps run side by side, and --display-map has the masks that their tasks get" {
    script job << 'END'
srun -n1 -c2 --gres=none --bind-to=core sh -c 'touch started; until [ -e done ]; do sleep 0.5; done' &
until [[ -e started ]]; do sleep 0.5; done
srun -n2 --exact --bind-to=core --display-map circumstances | awk '{ print $1, $2, $3 }'
touch done
wait
END
    launch "${WHOLE[@]}" --mem-per-cpu=100 ./job
    assert_lines $'2 ranks on\nNODE RANKS CPUS\nn1 0 2,10\n1 4,12 [../../BB/..][../../../..]\n0 node=n1 cpus=2,10\n1 node=n1 cpus=4,12'
}

@test "a step's memory limit is that of its own CPUs" {
    assert_steps limit salloc -Q -n4 -c2 --mem-per-cpu=300 << 'END'
--mpi=none -n1 -c2 | 600
-n1 -c2 --bind-to=core | 600
-n1 -c2 --bind-to=package | 600
-n2 -c2 --map-by=numa | 1200 / 1200
-n1 --mem=500 --bind-to=core | 500
END
}

@test "an option that cannot follow the masks is refused by name, before there is a step" {
    script job << 'END'
srun -n2 --exact --map-by=package --gpu-bind=closest true
srun -n5 --map-by=package --gpus-per-task=1 true
srun --mpi=none -n1 printenv SLURM_STEP_ID
END
    launch "${WHOLE[@]}" ./job
    assert_stderr_has "muster: --gpu-bind=closest cannot follow the ranks' CPUs in an --exact step"
    assert_stderr_has 'the allocation, with --gpus-per-task=1, has room for 4'
    assert_output 0
}

@test "outside a job, srun gets one that fits the binding" {
    assert_steps cpus,gpus << END
-n2 --exclusive --bind-to=core | 0,8 - / 2,10 -
-n2 --exclusive --exact --map-by=package | $P0 - / $P1 -
-n2 --bind-to=core | 0,8 - / 1,9 -
-n2 -c3 --bind-to=core | 0,2,8,10 - / 4,6,12,14 -
-n2 -c2 --map-by=package | 0,8 - / 1,9 -
-n2 --map-by=package | 0,8 - / 1,9 -
--host=n1:2 --map-by=package | $P0 - / $P1 -
--ntasks-per-node=2 --map-by=package | $P0 - / $P1 -
-n1 --map-by=slot:PE=2 | 0,2,8,10 -
-n2 --exclusive --gpus=4 --map-by=package --gpu-bind=closest | $P0 01 / $P1 23
END
}

@test "MPI programs run placed" {
    script job << 'END'
for mpi in openmpi mpich; do srun -n4 --map-by=package --bind-to=core --gpus-per-task=1 hello-$mpi brief; done
muster plan --json -n2 --map-by=package --bind-to=core | grep -o 'cpus[^}]*'
END
    launch "${WHOLE[@]}" ./job
    assert_success
    assert_matches $'^ok size=4 .*\nok size=4 .*\ncpus":"0,8"\ncpus":"1,9"$' "$output"
}

@test "srun's own options give a task the same under Muster as without" {
    # shellcheck disable=SC2034 # For `inside`.
    local time_limit=900
    combinations 24 << 'END' | assert_same_as_plain_srun 16 "${WHOLE[@]}" --mem-per-cpu=300
-n1|-n2|-n3|-n4|--ntasks-per-node=2
||-c2|-c3|--exact|--cpus-per-task=4 --exclusive
|||--threads-per-core=1|--hint=nomultithread|--ntasks-per-core=1
||--cpu-bind=cores|--cpu-bind=sockets|--cpu-bind=threads|--cpu-bind=none|-m block:block|-m cyclic:fcyclic
||--mem-bind=local|--mem-bind=map_mem:1,0|--mem=700|--mem-per-cpu=100
|--gpu-bind=closest|--gpu-bind=single:1|--gpus-per-task=1|--gpus=2|--gres=none|--gpu-bind=map_gpu:3,1
||--propagate=NOFILE|--propagate=NONE
END
}
