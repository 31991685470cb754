# Completion of headrace in bash. It asks the program, and needs no other package.
# shellcheck shell=bash

# Sets `words` to those before the cursor, without their quotes. Bash has also cut them at each = and :.
_headrace_words() {
  local line=${COMP_LINE:0:COMP_POINT} piece blanks
  words=()
  for piece in "${COMP_WORDS[@]:0:COMP_CWORD+1}"; do
    blanks=${line%%[![:space:]]*}
    line=${line:${#blanks}}
    if [[ -n $blanks || ${#words[@]} == 0 ]]; then
      words+=("")
    fi
    piece=${line:0:${#piece}}
    line=${line:${#piece}}
    words[${#words[@]} - 1]+=${piece//[\'\"\\]/}
  done
}

_headrace() {
  local program=${1/#\~\//$HOME/} replaced=$2 previous=$3 words kind=files settled candidate
  COMPREPLY=()
  if [[ $previous != *[\<\>] ]]; then
    _headrace_words
    local typed=${words[${#words[@]} - 1]}
    {
      read -r kind || kind=files
      IFS= read -r settled
      while IFS=$'\t' read -r candidate _; do
        candidate=$settled$candidate
        COMPREPLY+=("${candidate:${#typed}-${#replaced}}")
      done
    } < <("$program" __complete "${words[@]:1}" 2>/dev/null)
  fi
  if [[ $kind == files ]]; then
    # Readline's own completion knows best about quotes and tildes, but is used only if there is nothing else.
    compopt -o default -o filenames
    if ((${#COMPREPLY[@]} > 0)); then
      mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -f -- "$replaced")
    fi
  fi
}

complete -F _headrace headrace
