# shellcheck shell=bash
# `python_with GROUP...` prints the path of a Python that has these dependency groups of pyproject.toml.
#
# Its virtual environment is in the user's cache, named after the interpreter and the text of the groups. So checkouts
# share one, and a change to the groups starts a new one. PYTHON names the interpreter, if it is not python3.

# Installs one group, unless the environment's stamp says that it has it.
install_group() {
  local environment=$1 group=$2 project=$3
  local pip=("$environment/bin/python" -m pip install --quiet --disable-pip-version-check)
  if [[ ! -e $environment/has-pip ]]; then
    # Older versions know nothing of groups.
    "${PYTHON:-python3}" -m venv --clear "$environment" && "${pip[@]}" 'pip>=25.1' || return 1
    touch "$environment/has-pip"
  fi
  if [[ ! -e $environment/has-group-$group ]]; then
    echo "run: installing the group '$group' of pyproject.toml with pip, into $environment"
    "${pip[@]}" --group "$project:$group" || return 1
    touch "$environment/has-group-$group"
  fi
}

python_with() {
  local project identity environment group
  project=$(dirname "$(dirname "$(realpath "${BASH_SOURCE[0]}")")")/pyproject.toml
  require_packages python || return 1
  identity=$("${PYTHON:-python3}" -c '
import sys
if sys.version_info < (3, 10):
    sys.exit("run: headrace needs Python 3.10 or newer; name one in PYTHON")
print(sys.base_prefix, sys.version)') || return 1
  identity+=$(sed -n '/^\[dependency-groups\]/,/^\[/p' "$project")
  environment=${XDG_CACHE_HOME:-$HOME/.cache}/headrace/python-$(sha256sum <<<"$identity" | cut -c1-12)

  mkdir -p "$(dirname "$environment")" || return 1
  {
    if command -v flock >/dev/null; then
      flock 9
    fi
    for group in "$@"; do
      install_group "$environment" "$group" "$project" || return 1
    done
  } 9>"$environment.lock" >&2 </dev/null || return 1
  echo "$environment/bin/python"
}
