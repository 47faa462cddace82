# muster doctor, on a sound site and with each fault that it knows.

load helpers
load machines

setup_file() { start_cluster --nodes 3; }

installed() { inside find /run/cluster/muster -name "$1"; } # NAME

# HOST PATH FILE: on that host, FILE takes the place of PATH. The test must have a cluster of its own.
replace_on() { as_root_on "$1" mount --bind "$3" "$2"; }

# HOST NAME: there, that plugin is a stand-in which was built for the Slurm release MAJOR MINOR MICRO.
replace_plugin() { # HOST NAME MAJOR MINOR MICRO
    cc -shared -o "$2" -x c - <<< "const unsigned plugin_version = $3 << 16 | $((10#$4)) << 8 | $5;"
    replace_on "$1" "$(installed "$2")" "$WORK/$2"
}

# There is one fault of that subject. It has each PART, in its line or in the remedy that follows.
assert_fault() { # SUBJECT PART...
    local part fault
    assert_status 1
    fault=$(grep -A1 "^FAULT  $1 " <<< "$output") || fail "there is no fault of $1"
    assert_matches $'^FAULT[^\n]*\n +Remedy: [^\n]+$' "$fault"
    for part in "${@:2}"; do [[ $fault == *"$part"* ]] || fail "the fault lacks \"$part\""; done
}

assert_only_fault() { # SUBJECT PART...
    assert_fault "$@"
    assert_message "1 fault to fix"
}

assert_well() {
    assert_success
    assert_output_lacks FAULT
    assert_output_has "All is well"
    assert_no_stderr
}

write_plugstack() { printf '%s\n' "$@" > "$CLUSTER_FILES/etc/plugstack.conf"; }
await_record() { eventually as_root_on "$1" test -e /run/muster/topology.xml; }

@test "a sound site is well, for a user and for root, on the head and on a node" {
    await_record n1
    for where in "--user alice" "--user root" "--node n1"; do
        # shellcheck disable=SC2086 # Two words.
        launch $where muster doctor
        assert_well
        assert_matches "shim +Muster [0-9.]+ with OpenPMIx [0-9.]+" "$output"
    done
    assert_matches "ok +topology +/run/muster/topology.xml" "$output"
}

@test "inside a job the nodes are checked and wired up, whatever the job's own options" {
    for node in n1 n2 n3; do await_record $node; done
    for job in "-N3" "-N3 -n6 --map-by=node --muster=off" "-N1 : -N2"; do
        # shellcheck disable=SC2086 # Several words.
        launch salloc --quiet $job muster doctor
        assert_well
        assert_output_has "exchanged data on n[1-3]"
    done
    launch sbatch --quiet --wait -N2 --output=job.out --wrap "muster doctor"
    assert_success
    assert_matches "exchanged data on n\[1-2\]" "$(< job.out)"
}

@test "plugstack.conf lacks the line, or Slurm would not take it" {
    local plugin
    plugin=$(installed muster.so)
    write_plugstack "# required $plugin"
    launch muster doctor
    assert_only_fault plugstack "does not load muster.so" "required $plugin"
    write_plugstack "Required $plugin"
    launch muster doctor
    assert_only_fault plugstack plugstack.conf:1 "Slurm ignores"
    write_plugstack "required $plugin"$'\r'
    launch muster doctor
    assert_only_fault plugstack "carriage return"
    write_plugstack "include plugstack.conf"
    launch muster doctor
    assert_only_fault plugstack "includes itself"
}

@test "the line is optional, or there twice, or has a bad argument" {
    write_plugstack "optional $(installed muster.so)"
    launch muster doctor
    assert_only_fault plugstack optional required
    write_plugstack "required muster.so" "" "required muster.so timeout=5"
    launch muster doctor
    assert_only_fault plugstack plugstack.conf:3 "second time"
    write_plugstack "required muster.so ports=9-8"
    launch muster doctor
    assert_only_fault plugstack '"ports=9-8"' plugstack.conf:1
}

@test "a container plugin must come later, also among included files" {
    mkdir conf.d
    write_plugstack "include $WORK/conf.d/*.conf"
    printf '\trequired\tmuster.so  timeout=5 # a comment\n' > conf.d/muster.conf
    echo "required /usr/lib/slurm/spank_pyxis.so" > conf.d/pyxis.conf
    launch muster doctor
    assert_well
    assert_output_has "muster.conf:1 loads muster.so with timeout=5"
    mv conf.d/pyxis.conf conf.d/10-pyxis.conf
    launch muster doctor
    assert_only_fault plugstack spank_pyxis.so 10-pyxis.conf:1
}

@test "the plugin is missing, damaged, or a copy without its helpers" {
    write_plugstack "required $WORK/muster.so"
    launch muster doctor
    assert_only_fault plugin "there is no $WORK/muster.so"
    echo text > muster.so
    launch muster doctor
    assert_only_fault plugin "cannot load $WORK/muster.so"
    as_root_on head cp "$(installed muster.so)" .
    launch muster doctor
    assert_only_fault plugin "is a copy" "$(installed muster.so)"
}

@test "the plugins are for another Slurm, or the selector is not in PluginDir" {
    start_cluster --nodes 1
    IFS=. read -r major minor micro < <(inside sinfo --version | cut -d' ' -f2)
    replace_plugin head muster.so "$major" "$minor" $((micro + 1))
    launch muster doctor
    assert_well
    replace_plugin head mpi_muster.so "$major" "$minor" $((micro + 1))
    launch muster doctor
    assert_only_fault selector "for Slurm $major.$minor.$((micro + 1)), but this is $major.$minor.$micro"
    replace_plugin n1 muster.so 21 08 8
    launch --node n1 muster doctor
    assert_fault plugin "for Slurm 21.08.8" "build Muster for this Slurm"
    sed -i 's/^PluginDir=[^:]*:/PluginDir=/' "$CLUSTER_FILES/etc/slurm.conf"
    launch muster doctor
    assert_fault selector "--mpi=muster is unknown" "set PluginDir="
}

@test "a helper is closed to users, which root is told too, or does not run" {
    start_cluster --nodes 1
    as_root_on head chmod o-x "$(installed muster-coordinator)"
    for user in alice root; do
        launch --user $user muster doctor
        assert_only_fault helpers muster-coordinator
    done
    as_root_on head chmod o+x "$(installed muster-coordinator)"
    # The loader finds no library by this name.
    as_root_on head sed -i 's/libpmix\.so/libgone.so/' "$(installed muster-shim)"
    launch muster doctor
    assert_only_fault shim libgone.so
}

@test "the topology's record is missing on one node, or the site's file is bad" {
    start_cluster --nodes 2
    await_record n1 && await_record n2
    as_root_on n2 rm /run/muster/topology.xml
    launch salloc --quiet -N2 muster doctor
    assert_only_fault topology "n2: " "restart slurmd"
    use_machines
    write_machine n1.xml 2
    echo text > n2.xml
    launch salloc --quiet -N2 muster doctor
    assert_fault topology "n2: " "$WORK/n2.xml"
    assert_fault wire-up n2.xml
}

@test "the temporary directory is missing, full, or closed to users" {
    start_cluster --nodes 3 --plugstack tmpdir=/run/scratch
    as_root_on n1 mkdir -m 1777 /run/scratch
    launch salloc --quiet -N3 muster doctor
    assert_fault tmpdir "n[2-3]: " "/run/scratch: No such file"
    as_root_on head mount --mkdir -t tmpfs -o size=64k small /run/scratch
    launch muster doctor
    assert_only_fault tmpdir "/run/scratch is full"
    as_root_on head mount -t tmpfs -o mode=755 closed /run/scratch
    for user in alice root; do
        launch --user $user muster doctor
        assert_only_fault tmpdir /run/scratch 1777
    done
}

@test "too few of the ports are free" {
    set_plugstack ports=6818-6820 # The first is slurmd's.
    launch muster doctor
    assert_well
    await_record n1
    launch --node n1 muster doctor
    assert_only_fault ports "ports=6818-6820 has 2 free"
}

@test "the kernel refuses pidfd_open" {
    need_command strace
    launch strace -o /dev/null -e inject=pidfd_open:error=ENOSYS muster doctor
    assert_only_fault kernel "Linux 5.3"
}

@test "the wire-up finds a node that cannot reach Muster's ports" {
    start_cluster --nodes 2 --plugstack "ports=61000-61099 timeout=3"
    as_root_on n2 ip rule add ipproto tcp dport 61000-61099 to 10.77.0.0/16 prohibit
    launch salloc --quiet -N2 muster doctor
    assert_fault wire-up "node n2 " "open Muster's ports"
}
