# The harness of the site tests: test/cluster/helpers.bash for the node that `guest` boots, once for each file.

load ../cluster/assertions
load ../cluster/launching

guest() { "$BATS_TEST_DIRNAME/guest" "$@"; }

setup_file() {
    SITE=$(guest up $$ "${MUSTER_TEST_TREE:?run the tests with test/run}" "$MUSTER_TEST_PROGRAMS")
    export SITE
}

# Emulation is slow, and slower beside the other tests.
inside() { guest exec "$PWD" timeout --verbose --kill-after=5 "${time_limit:-240}" "$@" 3>&-; }

setup() {
    # shellcheck disable=SC2034 # For `launch`.
    declare -gA launches=()
    install -d -m 1777 "$SITE/work/$BATS_TEST_NUMBER"
    cd "$SITE/work/$BATS_TEST_NUMBER" || return
}

teardown() {
    [[ ${BATS_TEST_COMPLETED-} ]] || { tail -n 20 "$SITE"/log/{n1,slurmctld}.log && inside scancel --user=alice; }
    cd /
}

teardown_file() { guest down; }

# FIELD,... [COMMAND...] < TABLE
# Each line of the table is "OPTIONS | EXPECTED". srun runs `circumstances` with those options, in the job that
# COMMAND makes if there is one. EXPECTED has the fields of each rank in turn, with a slash between ranks.
assert_steps() {
    local fields=$1 options expected step=0 wanted='' got=''
    local -a table=()
    shift
    while IFS='|' read -r options expected; do
        echo "srun $options circumstances > step$step 2>&1"
        table[step++]=$options
        wanted+="$options|$expected"$'\n'
    done > steps
    launch "$@" bash steps
    for step in "${!table[@]}"; do got+="${table[step]}| $(fields_of "$fields" < "step$step")"$'\n'; done
    assert_equal "$wanted" "$got"
}

# FIELD,...: those of `circumstances`' lines. Any other line is shown whole.
fields_of() {
    sort -n | awk -v fields="$1" '
        BEGIN { count = split(fields, names, ",") }
        { printf "%s", (NR > 1 ? " / " : "") }
        !/^[0-9]+ node=/ { printf "%s", $0; next }
        {
            for (i = 2; i <= NF; i++) { split($i, pair, "="); values[pair[1]] = pair[2] }
            for (i = 1; i <= count; i++) printf "%s%s", (i > 1 ? " " : ""), values[names[i]]
        }'
}
