# Nodes whose Muster or OpenPMIx differ, and what only some releases of Slurm have.

load helpers

setup_file() { start_cluster --nodes 1; }

# NODE: there, the shim is the file "shim" of the test's directory. SHIM is still the real one elsewhere.
replace_shim_on() { as_root_on "$1" mount --bind "$WORK/shim" "$SHIM"; }

start_cluster_to_mix() {
    start_cluster --nodes 3
    SHIM=$(inside find /run/cluster/muster -name muster-shim)
}

start_cluster_with_step_manager() {
    start_cluster --nodes 2 --conf SlurmctldParameters=enable_stepmgr --conf PrologFlags=Contain
}

need_slurm() { slurm_is_at_least "$1" || skip "is about Slurm $1 and later"; }

@test "a node with another release of Muster says so" {
    start_cluster_to_mix
    local release
    release=$(inside muster --version | cut -d' ' -f2)
    inside sed "s/${release//./\\.}\x00/${release//[0-9]/9}\x00/" "$SHIM" > shim
    chmod 755 shim
    replace_shim_on n2
    launch srun --mpi=muster -N3 wireup full 8
    assert_failure
    assert_message "node n2" "Muster ${release//[0-9]/9}, but srun has $release"
    launch salloc --quiet -N3 muster doctor
    assert_matches "FAULT +shim +n2: it is Muster ${release//[0-9]/9} " "$output"
}

@test "shims of two series of OpenPMIx in one step say so" {
    start_cluster_to_mix
    need_conda pmix6
    pkg-config --max-version=5.99 pmix || skip "conda-forge's OpenPMIx is of the shim's own series"
    as_root_on head cp "$SHIM" "$SHIM.real"
    script shim <<< "LD_LIBRARY_PATH=$MUSTER_CONDA/pmix6/lib exec $SHIM.real \"\$@\""
    replace_shim_on n2
    launch srun --mpi=muster -N3 wireup full 8
    assert_failure
    assert_message "node n2 has OpenPMIx" "one series everywhere"
}

@test "a shim that loads a series of OpenPMIx that it does not know says so" {
    start_cluster --nodes 1
    preload_in_shim 'const char* PMIx_Get_version(void) { return "OpenPMIx 9.0.0 (PMIx Standard: 9.0)"; }'
    launch srun --mpi=muster wireup full 8
    assert_failure
    assert_message "node n1" "has loaded OpenPMIx 9.0.0" "knows only"
    launch muster doctor
    assert_matches "FAULT +shim +.*knows only" "$output"
}

@test "srun --async is refused, unless the step does not use Muster" {
    need_slurm 26.05
    start_cluster_with_step_manager
    for options in "--mpi=muster --async" "--async --host=n1" "--muster --asy"; do
        # shellcheck disable=SC2086 # Several words.
        launch salloc --quiet srun $options touch ran
        assert_failure
        assert_message --async "&"
        [[ ! -e ran ]]
    done
    launch salloc --quiet srun --mpi=muster echo --async
    assert_output --async
    launch salloc --quiet srun --async true
    assert_success
}

@test "srun --wait-for-children is refused" {
    need_slurm 25.05
    # srun takes the option only where the configuration has that plugin.
    sed 's|proctrack/linuxproc|proctrack/cgroup|' "$CLUSTER_FILES/etc/slurm.conf" > slurm.conf
    cp "$CLUSTER_FILES/etc/plugstack.conf" .
    echo CgroupPlugin=cgroup/v2 > cgroup.conf
    launch env SLURM_CONF="$WORK/slurm.conf" srun --mpi=muster --wait-for-children touch ran
    assert_failure
    assert_message --wait-for-children
    [[ ! -e ran ]]
}

@test "placement holds where Slurm orders nodes by the network" {
    start_cluster --nodes 3 --cpus 2 --conf TopologyPlugin=topology/tree --file 'topology.conf=SwitchName=a Nodes=n1,n3' \
        --file 'topology.conf=SwitchName=b Nodes=n2' --file 'topology.conf=SwitchName=top Switches=a,b'
    local job=(salloc --quiet -N3 --exclusive)
    launch "${job[@]}" srun --map-by=ppr:2:node whereami
    assert_success
    assert_equal "n1 n2 n3" "$(sort -n <<< "$output" | cut -d' ' -f2 | uniq | sort | xargs)"
    launch "${job[@]}" srun --host=n1:2,n2:2,n3:1 whereami
    assert_nodes 'n1 n1 n2 n2 n3'
    launch srun --host=n1:2,n2:2,n3:2 whereami
    assert_nodes 'n1 n1 n2 n2 n3 n3'
}

@test "on a Slurm that lacks a private symbol, Muster's steps are refused and others run" {
    start_cluster --nodes 1
    # In place of such a Slurm, a plugin that asks for another name.
    inside --user root sh -c 'sed -i s/slurm_option_isset/slurm_option_issez/ $(find /run/cluster/muster -name muster.so)'
    for option in --mpi=muster --muster --host=n1; do
        launch salloc --quiet sh -c "srun $option touch ran; srun --immediate echo free"
        assert_message "no slurm_option_issez"
        assert_output free
        [[ ! -e ran ]]
    done
}

# A plain, a heterogeneous, a placed and a failing step, on the test's own cluster.
assert_steps_work() {
    local job=(salloc --quiet -N2 --exclusive)
    launch "${job[@]}" srun --mpi=muster -n4 -m cyclic hello-openmpi brief
    assert_output_has "ok size=4"
    launch "${job[@]}" srun --mpi=muster -N1 -n1 wireup full 8 : -N1 -n2 wireup full 8
    assert_output_has "ok size=3"
    launch "${job[@]}" srun --host=+e:1,n1:2 hello-openmpi
    assert_equal "n2 n1 n1" "$(awk '{ print $8 }' <<< "$output" | xargs)"
    assert_clean_logs
    launch "${job[@]}" srun --mpi=muster -n2 bash -c '((SLURM_PROCID == 0)) || exit 7; exec wireup full 8'
    assert_status 7
    assert_message "rank 1 on node n2"
}

@test "steps work with contain_spank, and a private /tmp for each job" {
    need_slurm 24.05
    local private=(--conf JobContainerType=job_container/tmpfs --file job_container.conf=BasePath=/run/private\ AutoBasePath=true)
    ! slurm_is_at_least 25.11 || private[1]=NamespaceType=namespace/tmpfs
    start_cluster --nodes 2 --conf SlurmdParameters=config_overrides,contain_spank --conf PrologFlags=Contain "${private[@]}"
    assert_steps_work
}

@test "steps work under the step manager" {
    need_slurm 24.05
    start_cluster_with_step_manager
    launch salloc --quiet printenv SLURM_STEPMGR
    assert_output n1
    assert_steps_work
}
