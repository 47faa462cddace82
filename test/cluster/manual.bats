# The manual's examples and translated command lines run, and its lists of options are whole.

load helpers
load machines

setup_file() { start_cluster --nodes 3 --cpus 8; }

use_two_packages() {
    write_machine node.xml 4
    set_plugstack "topology=$WORK/node.xml"
}

run_example() { # NAME
    ln -s /run/cluster/bin/hello-openmpi solver
    ln -s /run/cluster/bin/hello-openmpi writer
    ln -s /run/cluster/bin/ports-openmpi service
    cp "$TOP/docs/examples/$1.sbatch" .
    launch sbatch --quiet --wait --output=job.out "$1.sbatch"
    output=$(< job.out)
    echo "$output"
    assert_success
}

column() { awk -v n="$1" '$3 == "of" { print $n }' | xargs; } # Of hello's lines.

@test "every example has a test here" {
    for example in "$TOP"/docs/examples/*.sbatch; do
        grep -q "run_example $(basename "$example" .sbatch)$" "$BATS_TEST_FILENAME"
    done
}

@test "simple.sbatch" {
    run_example simple
    assert_equal "n1 n1 n1 n1 n2 n2 n2 n2" "$(column 8 <<< "$output")"
}

@test "hybrid.sbatch" {
    use_two_packages
    run_example hybrid
    assert_equal "n1 n1 n2 n2" "$(column 8 <<< "$output")"
    assert_matches "rank 3 on n2 [^:]*CPUs 4-5" "$output"
}

@test "coupled.sbatch" {
    run_example coupled
    assert_equal "n1 n1 n2 n2 n3" "$(column 8 <<< "$output")"
    assert_equal "0 0 0 0 1" "$(column 6 <<< "$output")"
}

@test "ensemble.sbatch" {
    run_example ensemble
    for member in 1 2 3; do assert_equal "4 4 4 4" "$(column 4 < member-$member.out)"; done
    assert_equal "n1 n2 n3" "$(awk '{ print $8 }' member-*.out | sort -u | xargs)"
}

@test "client-server.sbatch" {
    run_example client-server
    assert_output_has "server met 3"
    assert_output_has "client met 2"
}

@test "srun takes each translation of mpirun's and mpiexec's options" {
    use_two_packages
    printf '%s\n' n1 n2 > hosts
    echo "rank 0=n2 slot=1" > ranks
    printf '%s\n' "-n 2 true" "-n 4 true" > programs
    # shellcheck disable=SC2016 # Markdown.
    sed -n '/^## From Open MPI/,$ s/^| [^|]* | `\(-[^`]*\)`.*/\1/p' "$TOP/docs/migrating.md" | sort -u > translations
    (($(wc -l < translations) > 20))
    script job <<'END'
while read -ra options; do
    [[ $options == --app=* ]] || options+=(true)
    srun --muster "${options[@]}" < /dev/null > /dev/null || echo "refused: ${options[*]}"
done < translations
END
    launch --limit 120 salloc --quiet -N3 --exclusive ./job
    assert_success
    assert_output ""
}

@test "srun, sbatch and salloc have a line of help for each option of muster(1), and for no other" {
    local documented
    documented=$(sed -n '/^# OPTIONS/,/^# COMMANDS/ s/^\*\(--[a-z-]*\)\*.*/\1/p' "$TOP/docs/muster.1.scd" | sort)
    for command in srun sbatch salloc; do
        launch $command --help
        # An option with a line of help is followed by a word that is not an option.
        assert_equal "$documented" "$(sed -n '/^Options provided by plugins/,/^$/p' <<< "$output" | xargs -d '\n' |
            grep -oP '  \K--[a-z-]+(?=\S* {2,}[A-Z])' | sort)"
    done
}

@test "muster(1) has each command, and muster(8) each argument of the plugin" {
    launch muster --help
    for command in $(sed -n 's/^  \([a-z][a-z]*\)  .*/\1/p' <<< "$output" | grep . || echo "none found"); do
        grep -q "^\*muster $command" "$TOP/docs/muster.1.scd"
    done
    set_plugstack unknown=1
    launch srun --mpi=muster true
    assert_equal "$(grep -oP '[a-z]+=' <<< "${stderr#*the known ones}" | sort)" \
        "$(sed -n '/^# ARGUMENTS/,/^# CHECK/ {/^\*/p}' "$TOP/docs/muster.8.scd" | grep -oP '\*\K[a-z]+=' | sort)"
}
