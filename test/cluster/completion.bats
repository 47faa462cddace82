# Bash completion of the muster command.

load helpers

setup_file() { start_cluster --nodes 1; }

completions() { # WORD...
    script complete <<'END'
source "$(find /run/cluster/muster -path '*/bash-completion/completions/muster')"
COMP_WORDS=(muster "$@") COMP_CWORD=$#
_muster muster
echo "${COMPREPLY[@]}"
END
    launch ./complete "$@"
}

@test "subcommands and options complete, and files are left to the shell" {
    completions to
    assert_output topo
    completions topo ""
    assert_output "show compare"
    completions topo show --he
    assert_output --help
    completions topo show ""
    assert_output ""
}
