#compdef headrace
# Completion of headrace in zsh. It asks the program.

_headrace() {
  local program=${(Q)words[1]} line unmatched=1
  local -a answer candidates
  answer=("${(@f)$("${program/#\~\//$HOME/}" __complete "${(@Q)words[2,CURRENT-1]}" "${(Q)PREFIX}" 2>/dev/null)}")
  compset -p ${#answer[2]}
  for line in "${(@)answer[3,-1]}"; do
    candidates+=("${${line//:/\\:}/$'\t'/:}")
  done
  _describe headrace candidates && unmatched=0
  if [[ $answer[1] != words ]]; then
    _files && unmatched=0
  fi
  return unmatched
}

# From a folder in $fpath this file is the function's body. Otherwise it is being sourced.
if [[ $zsh_eval_context[-1] == loadautofunc ]]; then
  _headrace "$@"
else
  compdef _headrace headrace
fi
