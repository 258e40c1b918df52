# shellcheck shell=bash
_etlcmp_words() {
    case $1 in
    # The table goes here.
    *) return 1 ;;
    esac
}

_etlcmp() {
    local command=report word words current=${COMP_WORDS[COMP_CWORD]}
    for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
        [[ $command == report && -n $(_etlcmp_words "$word options") ]] && command=$word
    done
    if ! words=$(_etlcmp_words "$command ${COMP_WORDS[COMP_CWORD - 1]}"); then
        [[ $current == -* ]] && words=$(_etlcmp_words "$command options")
        [[ $current != -* && $COMP_CWORD == 1 ]] && words=$(_etlcmp_words commands)
    fi
    # shellcheck disable=SC2207 # The words hold no spaces, and macOS's bash has no mapfile.
    COMPREPLY=($(compgen -W "$words" -- "$current"))
}

complete -o default -F _etlcmp etlcmp
