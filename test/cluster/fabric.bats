# Fabric devices, keys and forwarded variables, on made-up Omni-Path nodes.
# shellcheck disable=SC2016 # The tasks expand the variables.
load helpers
load machines

setup_file() { start_cluster --nodes 3; }

start_binding_cluster() { start_cluster --nodes 2 --cpus "$(nproc)" --conf TaskPlugin=task/affinity; }

# Two packages of one core, so that CPUs 0 and 1 of any real machine are in different ones.
write_two_rails() { write_machine "$1" 1 hfi1_0:1 "hfi1_1:0${2-}"; }

# [VARIABLE=VALUE]...: a task on each of n1's two packages prints its device and its providers' units.
launch_bound() {
    launch env "$@" srun --mpi=muster -w n1 -n2 --exclusive --cpu-bind=map_cpu:0,1 \
        sh -c 'echo $SLURM_PROCID ${MUSTER_FABRIC_DEVICE--} ${HFI_UNIT--} ${FI_OPX_HFI_SELECT--}'
}

@test "1n2p: a bound task gets the nearest device, and the providers its unit" {
    start_binding_cluster
    write_two_rails n1.xml
    use_machines
    launch_bound
    assert_lines $'0 hfi1_1 1 1\n1 hfi1_0 0 0'
}

@test "1n2p: the user's unit or multi-rail setting stands" {
    start_binding_cluster
    write_two_rails n1.xml
    use_machines
    launch_bound HFI_UNIT=0 SLURM_EXPORT_ENV=PATH
    assert_lines $'0 hfi1_1 0 -\n1 hfi1_0 0 -'
    launch_bound PSM2_MULTIRAIL=1
    assert_lines $'0 hfi1_1 - -\n1 hfi1_0 - -'
}

@test "1n2p: the device follows Muster's own binding" {
    write_machine n1.xml 4 hfi1_0:1 hfi1_1:0
    use_machines
    local -A cases=(
        ['--map-by=package --rank-by=slot']=$'0 hfi1_1 1\n1 hfi1_0 0'
        ['--bind-to=core']=$'0 hfi1_1 1\n1 hfi1_1 1'
        ['--map-by=device=hfi1_0']=$'0 hfi1_0 0\n1 hfi1_0 0'
    )
    for options in "${!cases[@]}"; do
        read -ra words <<< "$options"
        launch srun --host=n1:2 "${words[@]}" sh -c 'echo $SLURM_PROCID $MUSTER_FABRIC_DEVICE $HFI_UNIT'
        assert_lines "${cases[$options]}"
    done
}

@test "2n2p: the plan and the tasks avoid a device whose port is down on one node" {
    write_machine n1.xml 4 hfi1_0:0 hfi1_1:1
    write_machine n2.xml 4 hfi1_0:0:down hfi1_1:1
    use_machines
    launch salloc -Q -w n1,n2 srun --host=n1,n2 --map-by=dist --display-map --report-bindings true
    assert_output_has 'n1    0      0 '
    assert_output_has 'n2    1      4 '
    [[ $stderr == *'rank 1 on n2 is bound to CPUs 4 '* ]]
}

@test "1n4p: unbound tasks share the Omni-Path devices evenly" {
    write_machine n1.xml 4 hfi1_0:0 hfi1_1:1 mlx5_0:0
    use_machines
    launch srun --mpi=muster -w n1 -n4 sh -c 'echo $MUSTER_FABRIC_DEVICE ${HFI_UNIT--}'
    assert_lines $'hfi1_0 -\nhfi1_0 -\nhfi1_1 -\nhfi1_1 -'
}

@test "1n2p: a port's state is read from the kernel for each step" {
    local port=/sys/class/infiniband/hfi1_1/ports/1
    write_two_rails n1.xml
    use_machines
    as_root_on n1 sh -c "mount -t tmpfs class /sys/class && mkdir -p $port && echo '1: DOWN' > $port/state"
    launch srun --mpi=muster -w n1 -n2 printenv MUSTER_FABRIC_DEVICE
    as_root_on n1 umount /sys/class
    assert_lines $'hfi1_0\nhfi1_0'
}

@test "3n3p: nodes that are off the Omni-Path fabric are named once" {
    write_machine n1.xml 4 hfi1_0:0
    write_machine n2.xml 4 hfi1_0:0:down
    write_machine n3.xml 4 mlx5_0:0
    use_machines
    launch env MUSTER_FABRIC_DEVICE=stale srun --mpi=muster -N3 sh -c 'echo $SLURM_PROCID ${MUSTER_FABRIC_DEVICE--}'
    assert_success
    assert_lines $'0 hfi1_0\n1 -\n2 mlx5_0'
    assert_message "no Omni-Path port is active on n[2-3], unlike on n1"
    launch srun --mpi=muster -w n[2-3] true
    assert_no_stderr
}

@test "2n2p: the namespace has the devices, their distances and both views of their coordinates" {
    start_binding_cluster
    write_machine n1.xml 1 hfi1_0:0
    write_two_rails n2.xml :down
    use_machines
    launch srun --mpi=muster -w n[1-2] --exclusive --cpu-bind=map_cpu:0 fabric
    assert_success
    assert_lines << EOF
0 device hfi1_0 fab://0011:7501:0000:0001::0011:7501:0000:0000 up
0 distance hfi1_0 0-0
0 logical hfi1_0 0,0,0
0 physical hfi1_0 0,0,17
1 device hfi1_0 fab://0011:7501:0000:0002::0011:7501:0000:0000 up
1 device hfi1_1 fab://0011:7501:0000:0003::0011:7501:0000:0000 down
1 distance hfi1_0 3-3
1 distance hfi1_1 0-0
1 logical hfi1_0 0,1,0
1 logical hfi1_1 0,1,0
1 physical hfi1_0 0,1,18
1 physical hfi1_1 1,1,0
EOF
}

@test "2n2p: forwarded variables arrive byte for byte whatever --export says" {
    local value=$' a,b="c" $(d) %s\n\xff\t' list
    set_plugstack "exclude=PSM2_SECRET*"
    for list in NONE HOME; do
        launch env PSM2_ODD="$value" HFI_EMPTY= PSM2_SECRET=1 OTHER=1 srun --mpi=muster -N2 --export=$list \
            /bin/sh -c 'printf %s "$PSM2_ODD/${HFI_EMPTY-unset}/${PSM2_SECRET-unset}/${OTHER-unset}" > got$SLURM_PROCID'
        cmp got0 got1
        assert_equal "$value//unset/unset" "$(< got1)"
    done
}

@test "2n2p: the step's key wins over the user's" {
    launch env FI_PSM2_UUID=mine srun --mpi=muster -N2 sh -c 'echo $FI_PSM2_UUID $FI_OPX_UUID'
    assert_equal "${lines[0]}" "${lines[1]}"
    assert_matches '^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12} ' "${lines[0]}"
    assert_equal "${lines[0]#* }" "$(tr -d - <<< "${lines[0]% *}")"
}
