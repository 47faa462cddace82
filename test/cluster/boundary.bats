# The shim between its clients and OpenPMIx, on machines and under settings that are out of the ordinary.

load helpers
load mishaps

setup_file() { start_cluster --nodes 2; }

starts_with() { # COMMAND...
    launch "$@"
    assert_success
    assert_output_has "ok size=4"
    assert_no_stderr
}

@test "the shim replaces no function of libc but listen" {
    exported() { nm --dynamic --defined-only "$1" | awk '$2 ~ /^[TWi]$/ { sub(/@.*/, "", $3); print $3 }' | sort -u; }
    local shim
    shim=$(find "$MUSTER_TEST_TREE" -name muster-shim)
    [[ -z ${MUSTER_TEST_SANITIZED-} ]] || skip "the sanitizers replace more"
    assert_equal listen "$(comm -12 <(exported "$shim") <(exported "$(gcc -print-file-name=libc.so.6)"))"
}

@test "a library whose own port stays open fails the start, and the doctor says so" {
    start_cluster --nodes 1
    # In place of such a library, a shim that does not export its listen.
    inside --user root sh -c 'sed -i "s/\x00listen\x00/\x00listem\x00/" $(find /run/cluster/muster -name muster-shim)'
    launch srun --mpi=muster touch ran
    assert_failure
    assert_message "node n1" "OpenPMIx keeps port"
    [[ ! -e ran ]]
    launch muster doctor
    assert_matches "FAULT +shim +.*OpenPMIx keeps port" "$output"
}

@test "a library that packs in another format fails the start, and the doctor says so" {
    start_cluster --nodes 1
    # In place of such a library, one that gets to see a setting which the shim would have cleared.
    preload_in_shim 'int clearenv(void) { return 0; }' PMIX_MCA_bfrops=v3
    launch srun --mpi=muster true
    assert_failure
    assert_message "node n1" "in a format that Muster does not know"
    launch muster doctor
    assert_matches "FAULT +shim +.*in a format that Muster does not know" "$output"
}

@test "without tcp_diag, ranks are served and other users are not" {
    start_cluster --nodes 2
    wrap_shim "exec /run/cluster/bin/without-diag"
    launch muster doctor
    assert_matches "ok +shim" "$output"
    start_step 4 srun --mpi=muster -N2 -n4 bash -c \
        'export -p > env.$SLURM_PROCID; act init mark=up await=go put=100 fence=collect get=3 finalize'
    launch --user bob --node n1 bash -c 'source env.0; exec act init mark=intruder'
    assert_failure
    finish_step
    assert_success
    assert_message "refused a PMIx client of user id $(inside id -u bob)"
}

@test "ranks that are root in user namespaces of their own are one world" {
    inside unshare --user --map-root-user true || skip "needs user namespaces"
    starts_with srun --mpi=muster -N2 -n4 unshare --user --map-root-user wireup full 256
    need_program hello-openmpi5
    OMPI_MCA_btl=self,tcp starts_with srun --mpi=muster -N2 -n4 unshare --user --map-root-user hello-openmpi5 brief
}

@test "a rank with a /tmp of its own reads its neighbours' values, and cleans up nothing of the host's" {
    inside unshare --user --map-root-user true || skip "needs user namespaces"
    inside --node n1 touch /tmp/precious.1
    script contained << 'END'
((SLURM_PROCID == 1)) || exec "$@"
exec unshare --user --map-root-user --mount sh -c 'mount -t tmpfs none /tmp && exec "$@"' - "$@"
END
    starts_with srun --mpi=muster -N2 -n4 ./contained values random 1
    launch srun --mpi=muster -N1 -n2 -w n1 ./contained act init 1:litter=/tmp/precious 1:litter="$WORK/shared" finalize
    assert_success
    inside --node n1 rm /tmp/precious.1
    [[ ! -e shared.1 ]]
}

@test "a umask that denies the owner does not keep a step from starting, and stays the tasks'" {
    starts_with bash -c 'umask 277; srun --mpi=muster -N2 -n4 sh -c "[ \$(umask) = 0277 ] && exec wireup full 256"'
    starts_with bash -c 'umask 777; srun --map-by=ppr:2:node -N2 wireup full 256'
}

@test "the step goes on when its temporary directory fills, or is emptied" {
    for node in n1 n2; do as_root_on $node sh -c 'mkdir /tmp/small && mount -t tmpfs -o size=2m,mode=1777 none /tmp/small'; done
    TMPDIR=/tmp/small start_step 4 srun --mpi=muster -N2 -n4 bash -c \
        'act init mark=up await=go put=100000 fence=collect get=0 get=3 fence finalize && rm -rf /tmp/small/* &&
         exec wireup full 256'
    inside --node n1 sh -c 'cat /dev/zero > /tmp/small/filler' 2> /dev/null || true
    finish_step
    for node in n1 n2; do as_root_on $node sh -c 'umount /tmp/small && rmdir /tmp/small'; done
    assert_success
    assert_output_has "ok size=4"
}

@test "2n4p: one rank's value is larger than the shared store" {
    launch srun --mpi=muster -N2 -n4 act init 0:put=68000000 size=68000000 fence=collect get=0 fence finalize
    assert_success
    assert_no_stderr
}
