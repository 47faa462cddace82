# For the tests that disturb a running step.
# shellcheck disable=SC2154 # `launch` sets the variables.

marks_are() { (($(compgen -G "$1.[0-9]*" | wc -l) == $2)); } # NAME COUNT

# TASKS COMMAND...: starts a launch called "step", and returns when every rank has done mark=up.
start_step() {
    rm -f up.* term.* go
    start_launch step "${@:2}"
    eventually marks_are up "$1"
}

# Lets the ranks pass await=go, and takes the result.
finish_step() {
    touch go
    finish_launch step
}

the_job() { inside squeue --noheader --format=%A; }

# The ids of a host's processes of that name. The hosts share their process ids, but not their networks.
pids_on() { as_root_on "$1" sh -c "exec pgrep --ns \$\$ --nslist net --exact ${2:0:15}"; } # HOST NAME

signal_on() { # HOST NAME SIGNAL
    local pids
    mapfile -t pids < <(pids_on "$1" "$2")
    as_root_on "$1" kill "-$3" "${pids[@]}"
}

# Lines of ADDRESS:PORT, for the TCP sockets on which Muster's programs listen.
listeners_on() { # HOST
    as_root_on "$1" ss --no-header --listening --tcp --numeric --processes | awk '/"muster-/ { print $4 }'
}

assert_no_message() { assert_stderr_lacks "muster: "; }
