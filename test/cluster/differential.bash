# Without a placement option, Muster must change nothing that srun's own options give a task.
# shellcheck disable=SC2154 # `launch` sets the variables.

# COUNT < CHOICES
# Each line of CHOICES has alternatives between bars, which may be empty. Prints COUNT combinations of one from each
# line. They are the same in every run, unless MUSTER_TEST_SEED is set.
combinations() {
    awk -F'|' -v count="$1" -v state="${MUSTER_TEST_SEED:-1}" '
        function draw(limit) { state = (state * 16807) % 2147483647; return int(state / 128) % limit + 1 }
        { lines[NR] = $0 }
        END {
            for (made = 0; made < count; made++) {
                options = ""
                for (line = 1; line <= NR; line++) {
                    size = split(lines[line], choices, "|")
                    options = options " " choices[draw(size)]
                }
                print options
            }
        }' | tr -s ' '
}

# LEAST COMMAND... < COMBINATIONS
# In the job that COMMAND makes, each combination must have the same outcome under --mpi=muster as under --mpi=none.
# Slurm refuses some, but at least LEAST must run.
assert_same_as_plain_srun() {
    local least=$1 type
    shift
    cat > combinations
    script compare << 'END'
while read -r options; do
    echo "$options"
    srun --mpi="$1" --immediate=60 $options circumstances < /dev/null 2> /dev/null | sort -n
    echo "status ${PIPESTATUS[0]}"
done < combinations > "$1"
END
    # A job each, because newer releases of Slurm go round a job's nodes from step to step.
    for type in none muster; do
        launch "$@" ./compare $type
        assert_success
    done
    diff -U 4 none muster || fail "Muster's steps differ from plain srun's"
    (($(grep -c '^status 0$' none) >= least)) || fail "only $(grep -c '^status 0$' none) combinations ran"
}
