# The harness of the cluster tests. A test file looks like this:
#
#     load helpers
#     setup_file() { start_cluster --nodes 3; }
#
#     @test "2n4p: ranks wire up" {
#         launch srun --mpi=muster -N2 -n4 wireup full 256
#         assert_success
#         assert_output_has "ok size=4"
#     }
#
# Each test starts in an empty directory, which is also where its commands start inside the cluster; there it
# is called $WORK. After each test the cluster must be clean again. A failed test prints the logs.
# shellcheck disable=SC2034 # The tests read these variables.

load "${BASH_SOURCE[0]%/*}/assertions"
load "${BASH_SOURCE[0]%/*}/launching"

TOP=$(readlink -f "${BASH_SOURCE[0]%/*}/../..")
cluster() { "$TOP/tools/cluster" "$@"; }

# Takes the options of `tools/cluster up`. Call it in setup_file, or in a test that needs a cluster of its own.
start_cluster() {
    CLUSTER=$(cluster up --owner $$ --muster "${MUSTER_TEST_TREE:?run the tests with test/run}" \
        --programs "$MUSTER_TEST_PROGRAMS" --slurm "${MUSTER_TEST_SLURM:-/usr}" "$@")
    export CLUSTER
    export CLUSTER_FILES=/proc/$CLUSTER/root/run/cluster # etc/ and log/, as seen from a test
    if [[ ${BATS_TEST_NAME-} ]]; then
        own_cluster=yes
        enter_work_directory
    fi
}

enter_work_directory() {
    WORK=/run/cluster/work/$BATS_TEST_NUMBER
    install -d -m 1777 "/proc/$CLUSTER/root$WORK"
    cd "/proc/$CLUSTER/root$WORK" || return
    truncate --size=0 "$CLUSTER_FILES"/log/*
    cp "$CLUSTER_FILES/etc/plugstack.conf" "$BATS_TEST_TMPDIR"
}

# Replaces the arguments of Muster's line in plugstack.conf, until the end of the test.
set_plugstack() {
    local plugin
    read -r _ plugin _ < "$CLUSTER_FILES/etc/plugstack.conf"
    echo "required $plugin $*" > "$CLUSTER_FILES/etc/plugstack.conf"
}

# PREFIX [NAME=VALUE]...: puts PREFIX, such as "exec strace", before the shim. Only for a test's own cluster.
wrap_shim() {
    local shim
    shim=$(inside find /run/cluster/muster -name muster-shim)
    script shim <<< "${*:2} $1 /run/cluster/muster/muster-shim \"\$@\""
    inside --user root sh -c "mv $shim /run/cluster/muster && cp shim $shim"
}

# SOURCE [NAME=VALUE]...: like wrap_shim, with a library of that C source loaded before all others.
preload_in_shim() {
    cc -shared -fPIC -o preloaded.so -x c - <<< "$1"
    wrap_shim exec LD_PRELOAD="$WORK/preloaded.so" "${@:2}"
}

# [--user alice|bob|root] [--node NAME] [--limit SECONDS] COMMAND...
# Runs a command in the cluster as any other command runs: by default as alice, on the head, for at most 60 s.
inside() {
    local limit=60 where=(--directory "${WORK:-/}")
    while [[ $1 == --* ]]; do
        [[ $1 == --limit ]] && limit=$2 || where+=("$1" "$2")
        shift 2
    done
    cluster exec "${where[@]}" timeout --verbose --kill-after=5 "$limit" "$@" 3>&-
}

as_root_on() { inside --user root --node "$@"; } # NODE COMMAND...

# Skips the test for lack of something; in CI, where nothing may be lacking, fails it.
missing() {
    [[ -z ${CI-} ]] || fail "missing in CI: $*"
    skip "needs $*"
}

need_program() { [[ -x $MUSTER_TEST_PROGRAMS/$1 ]] || missing "$1, whose MPI library is not installed"; }
need_command() { command -v "$1" > /dev/null || missing "the command $1"; }
need_slurms_pmix() { [[ $(inside srun --mpi=list 2>&1) == *pmix* ]] || missing "a Slurm built with PMIx"; }
need_cgroups() { [[ -e /sys/fs/cgroup/freezer/tasks ]] || missing "cgroup v1"; }
need_conda() { # ENVIRONMENT...
    local name
    for name; do [[ -e $MUSTER_CONDA/$name/complete ]] || missing "conda-forge's $name"; done
}

slurm_is_at_least() { # VERSION
    printf '%s\n' "$1" "$(inside srun --version | cut -d' ' -f2)" | sort --version-sort --check=quiet
}

print_logs() {
    local log
    for log in "$CLUSTER_FILES"/log/*; do
        [[ ! -s $log ]] || { echo "--- ${log##*/}" && tail -n 40 "$log" | cut -c -300; }
    done
}

setup() {
    declare -gA launches=()
    [[ -z ${CLUSTER-} ]] || enter_work_directory
}

teardown() {
    [[ ${CLUSTER-} ]] || return 0
    local failed=0
    if [[ ${BATS_TEST_COMPLETED-} ]]; then
        assert_nothing_left || failed=1
    fi
    assert_no_sanitizer_report || failed=1
    if [[ ! ${BATS_TEST_COMPLETED-}${BATS_TEST_SKIPPED-} || $failed == 1 ]]; then
        print_logs
        as_root_on head leftovers --remove
    fi
    cp "$BATS_TEST_TMPDIR/plugstack.conf" "$CLUSTER_FILES/etc"
    cd /
    [[ -z ${own_cluster-} ]] || cluster down
    return $failed
}

teardown_file() { cluster down; }
