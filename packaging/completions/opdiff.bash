# shellcheck shell=bash
# Completes opdiff, graphdef2pydot and xla2graph. The program lists what may come next.

_opdiff() {
  local current=$2 word words=() index
  # Bash breaks --view=all into three words.
  for ((index = 1; index < COMP_CWORD; ++index)); do
    if [[ ${COMP_WORDS[index]} != = ]]; then words+=("${COMP_WORDS[index]}"); fi
  done
  COMPREPLY=()
  while IFS=$'\t' read -r word _; do
    case $word in
      :files)
        if ((${#COMPREPLY[@]} == 0)); then
          compopt -o default
        else
          compopt -o filenames
          mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -f -- "$current")
        fi
        ;;
      :program)
        index=1
        while [[ ${COMP_WORDS[index]} != -- ]]; do ((++index)); done
        if declare -F _command_offset >/dev/null; then _command_offset $((index + 1)); else compopt -o default; fi
        ;;
      *)
        COMPREPLY+=("$word")
        if [[ $word == *= ]]; then compopt -o nospace; fi
        ;;
    esac
  done < <("${1/#\~/$HOME}" --complete "${words[@]}" "$current" 2>/dev/null)
}

complete -F _opdiff opdiff graphdef2pydot xla2graph
