# Assertions, most of them on the result of the last `launch`. Where TEXT is left out it is standard input.
# shellcheck disable=SC2154 # `launch` sets the variables.

fail() {
    echo "FAILED: $*" >&2
    return 1
}

assert_equal() { # EXPECTED ACTUAL
    [[ $1 == "$2" ]] || fail "expected (<) and got (>):"$'\n'"$(diff <(echo "$1") <(echo "$2"))"
}

assert_matches() { [[ $2 =~ $1 ]] || fail "\"$2\" does not match $1"; } # REGEX TEXT

assert_status() { ((status == $1)) || fail "expected status $1, got $status"; }
assert_success() { assert_status 0; }
assert_failure() { ((status != 0)) || fail "expected a failure, got status 0"; }

assert_output() { assert_equal "${1-$(cat)}" "$output"; } # [TEXT]
assert_lines() { assert_equal "$(sort -V <<< "${1-$(cat)}")" "$(sort -V <<< "$output")"; } # [TEXT], in any order
assert_output_has() { [[ $output == *"$1"* ]] || fail "the output lacks \"$1\""; }
assert_output_lacks() { [[ $output != *"$1"* ]] || fail "the output has \"$1\""; }

# NODES: the nodes of ranks 0, 1, ... according to whereami.
assert_nodes() {
    assert_success
    assert_equal "$1" "$(sort -n <<< "$output" | cut -d' ' -f2 | xargs)"
}

assert_stderr_has() { [[ $stderr == *"$1"* ]] || fail "standard error lacks \"$1\""; }
assert_stderr_lacks() { [[ $stderr != *"$1"* ]] || fail "standard error has \"$1\""; }
assert_no_stderr() { assert_equal "" "$stderr"; }

# Muster said exactly one thing, apart from counting what the ranks have logged, and it has each PART.
assert_message() { # PART...
    local part messages
    mapfile -t messages < <(grep 'muster: ' <<< "$stderr" | grep -v '" was logged [0-9]* more time')
    assert_equal "1 message" "${#messages[@]} message" || return
    for part; do [[ ${messages[0]} == *"$part"* ]] || fail "the message lacks \"$part\"" || return; done
}

# No node has logged an error since the test began.
assert_clean_logs() { assert_equal "" "$(grep error: "$CLUSTER_FILES"/log/n*.log)"; }

# Tries a command until it succeeds.
eventually() { # [--limit SECONDS] COMMAND...
    local deadline=$((SECONDS + 30))
    [[ $1 != --limit ]] || { deadline=$((SECONDS + $2)) && shift 2; }
    until "$@"; do
        ((SECONDS < deadline)) || fail "gave up waiting for: $*" || return
        sleep 0.1
    done
}

# No job, process, listening socket or temporary file remains on any host, and no node is drained.
assert_nothing_left() {
    local found
    found=$(as_root_on head leftovers --wait) || fail "left behind:"$'\n'"$found"
}

# test/sanitizer_options.cpp sends the reports of a sanitized build here. Each counts against one test.
assert_no_sanitizer_report() {
    local reports
    reports=$(find "$CLUSTER_FILES/reports" -type f -exec head -n 80 {} \; -delete)
    [[ -z $reports ]] || fail "a sanitizer reported:"$'\n'"$reports"
}
