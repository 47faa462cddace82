# Running commands for the assertions. Whoever loads this defines `inside`, which runs one in the cluster.
# shellcheck disable=SC2034,SC2004 # The tests read these variables, and `launches` is associative.

# Like `inside`, but keeps the result for the assertions, in $status, $output, $lines and $stderr.
# Running into the time limit fails the test.
launch() {
    start_launch foreground "$@"
    finish_launch foreground
}

# NAME [OPTION]... COMMAND...: the first half of `launch`. Meanwhile the command's output is in the files
# NAME.out and NAME.err.
start_launch() {
    local name=$1
    shift
    echo "\$ $*"
    : > "$name.out" && : > "$name.err"
    inside "$@" <&0 >> "$name.out" 2>> "$name.err" 3>&- &
    launches[$name]=$!
}

finish_launch() { # NAME
    status=0
    wait "${launches[$1]}" || status=$?
    output=$(< "$1.out")
    # Whether a job has to wait depends on how soon Slurm has cleared up after the one before it.
    stderr=$(sed -E '/^srun: job [0-9]+ (queued and waiting for|has been allocated) resources$/d' "$1.err")
    mapfile -t lines < "$1.out"
    head -q -n 40 "$1.out" "$1.err" | cut -c -300
    echo "status $status"
    [[ $stderr != *"timeout: sending signal"* ]] || fail "the command ran into its time limit"
}

# Writes an executable bash script from standard input.
script() { # FILE
    { echo '#!/bin/bash' && cat; } > "$1"
    chmod 755 "$1"
}
