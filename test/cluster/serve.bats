# serve=pmix: whatever asks for Slurm's PMIx plugin gets Muster, and Slurm's own server stays off.

load helpers

setup_file() { start_cluster --nodes 3 --cpus 4 --plugstack serve=pmix; }

# Prints who serves PMIx to a task, and then the task's arguments. Slurm's plugin leaves its mark in the
# environment even where Muster's variables come last.
write_witness() {
    script witness <<'END'
servers=(${MUSTER_FABRIC_COORD:+muster} ${SLURM_PMIX_MAPPING_SERV:+slurm})
echo "${servers[@]:-nobody}" "$@"
END
}

# SRUN_COMMAND...: with `hello` added it makes one world of two nodes, under Muster alone.
assert_served() {
    write_witness
    launch "$@" -N2 ./witness
    assert_lines $'muster\nmuster'
    launch "$@" -N2 hello-openmpi brief
    assert_success
    assert_output_has "ok size=2"
    assert_no_stderr
}

# From here on, srun finds every plugin of Slurm's but mpi/pmix.
remove_slurms_pmix() {
    local stock
    stock=$(sed -n 's/^PluginDir=.*://p' "$CLUSTER_FILES/etc/slurm.conf")
    mkdir plugins
    find "$stock/" -name '*.so' ! -name 'mpi_pmix*' -exec ln -s -t plugins {} +
    sed -i "/^PluginDir=/s|:.*|:$WORK/plugins|" "$CLUSTER_FILES/etc/slurm.conf"
    launch srun --mpi=list
    [[ $output$stderr == *muster* && $output$stderr != *pmix* ]]
}

@test "each way to ask for PMIx gets Muster alone" {
    for option in --mpi=pmix "--mpi pmix" --mpi=pmix_v4 --mpi=pmix_v3 --mp=pmix "--mpi=pmi2 --mpi=pmix"; do
        # shellcheck disable=SC2086 # Several words.
        assert_served srun $option
    done
    assert_served env SLURM_MPI_TYPE=pmix srun
    assert_served salloc --quiet -N2 srun --mpi=pmix
    assert_served env SLURM_MPI_TYPE=pmi2 srun --mpi=pmix
    assert_clean_logs
}

@test "steps that ask for something else are left alone" {
    write_witness
    for option in "" --mpi=none --mpi=pmi2 "--mpi=pmix --mpi=none"; do
        # shellcheck disable=SC2086 # Several words, or none.
        launch srun $option ./witness
        assert_output nobody
    done
    SLURM_MPI_TYPE=pmix launch srun --mpi=none ./witness
    assert_output nobody
}

@test "MpiDefault=pmix gets Muster, also in batch and heterogeneous steps" {
    start_cluster --nodes 2 --plugstack serve=pmix --conf MpiDefault=pmix
    assert_served srun
    launch sbatch --quiet --wait -N2 --output=job.out --wrap "srun ./witness"
    assert_equal $'muster\nmuster' "$(< job.out)"
    launch srun ./witness : ./witness
    assert_lines $'muster\nmuster'
    launch srun --host=n2 ./witness
    assert_output muster
    launch srun --mpi=pmi2 ./witness
    assert_output nobody
}

@test "Slurm need not have a PMIx plugin" {
    start_cluster --nodes 2 --plugstack serve=pmix --conf MpiDefault=pmix --conf DebugFlags=NO_CONF_HASH
    remove_slurms_pmix
    assert_served srun
    assert_served srun --mpi=pmix
    assert_served srun --mpi pmix_v4 --host=n2,n1
    launch srun --mpi=pmix --muster=off touch ran
    assert_failure
    assert_stderr_has pmix
    [[ ! -e ran ]]
}

@test "placement options work beside --mpi=pmix, with and without an allocation" {
    for job in "" "salloc --quiet -N3 --exclusive"; do
        # shellcheck disable=SC2086 # Several words, or none.
        launch $job srun --mpi=pmix --host=n3:2,n1:1 hello-openmpi
        assert_success
        assert_equal "n3 n3 n1" "$(awk '{ print $8 }' <<< "$output" | xargs)"
    done
    # This one depends on the hardware, so it gets its job first.
    assert_served srun --mpi=pmix --map-by=ppr:1:package -n2
}

@test "a heterogeneous step is one world, wherever --mpi=pmix stands" {
    for second in "" --mpi=pmix; do
        launch srun --mpi=pmix -n1 hello-openmpi brief : $second -n2 hello-openmpi brief
        assert_success
        assert_output_has "ok size=3"
    done
    write_witness
    launch salloc --quiet -N2 --exclusive srun --mpi=pmix -N1 -n1 ./witness a --mpi=pmix : -N1 -n1 ./witness b
    assert_lines $'muster a --mpi=pmix\nmuster b'
}

@test "a program's own --mpi=pmix reaches it unchanged, and selects nothing" {
    write_witness
    local arguments=(--mpi=pmix --mpi pmix_v4)
    for options in --mpi=pmix "--mpi=pmix --" "--mpi=pmix --host=n2" "--mpi=pmix --map-by=ppr:1:package -n1" --host=n2; do
        # shellcheck disable=SC2086 # Several words.
        launch srun $options ./witness "${arguments[@]}"
        assert_output "muster ${arguments[*]}"
    done
    launch srun ./witness "${arguments[@]}"
    assert_output "nobody ${arguments[*]}"
    launch srun bash -c env --mpi=pmix
    assert_success
    assert_output_lacks SLURM_MUSTER
}

@test "--muster=off gives Slurm's own plugin back, on srun and on salloc" {
    need_slurms_pmix
    write_witness
    for command in "srun --mpi=pmix --muster=off" "env SLURM_MPI_TYPE=pmix srun --muster=off" \
        "salloc --quiet --muster=off srun --mpi=pmix" "salloc --quiet --muster=off env SLURM_MPI_TYPE=pmix srun"; do
        # shellcheck disable=SC2086 # Several words.
        launch $command ./witness --mpi=pmix
        assert_output "slurm --mpi=pmix"
    done
}

@test "without serve=pmix, --mpi=pmix is Slurm's, and --muster displaces a default of pmix" {
    need_slurms_pmix
    set_plugstack
    write_witness
    launch srun --mpi=pmix ./witness
    assert_output slurm
    assert_served env SLURM_MPI_TYPE=pmix srun --muster
}
