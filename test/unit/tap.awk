# Turns the output of `unit-tests -v`, followed by "exit status N" if it failed, into one TAP line a test.

match($0, /^(IGNORE_)?TEST\([^)]*\)/) {
    name = substr($0, 1, RLENGTH)
    notes = ""
    failed = 0
}

/Failure in TEST/ { failed = 1 }

name && / - [0-9]+ ms$/ {
    if (failed) printf "not ok %s\n%s", name, notes
    else printf "ok %s%s\n", name, (name ~ /^IGNORE/ ? " # skip" : "")
    failures += failed
    name = notes = ""
    next
}

# A crash within a test, or a sanitizer's report at exit.
/^exit status/ && (name || !failures) { printf "not ok %s: %s\n%s", (name ? name : "unit tests"), $0, notes }

NF { notes = notes "# " $0 "\n" }
