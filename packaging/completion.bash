# Bash completion for muster(1). Subcommands and options are read from --help, so that they are always right.

_muster() {
    local word=${COMP_WORDS[COMP_CWORD]} command=("$1") earlier pattern='s/^  \([a-z][a-z]*\)  .*/\1/p'
    # After the = of an option, and wherever nothing else fits, the shell completes file names.
    [[ $word != = && ${COMP_WORDS[COMP_CWORD - 1]} != = ]] || return 0
    for earlier in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
        "${command[@]}" --help 2> /dev/null | sed -n "$pattern" | grep -qxF -- "$earlier" || break
        command+=("$earlier")
    done
    [[ $word != -* ]] || pattern='s/^ *\(-[a-zA-Z], *\)\?\(--[a-z-]*\).*/\2/p'
    mapfile -t COMPREPLY < <(compgen -W "$("${command[@]}" --help 2> /dev/null | sed -n "$pattern")" -- "$word")
}

complete -o default -F _muster muster
