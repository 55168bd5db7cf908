# Sourced by the scripts that set themselves up. Makes .venv on first use, and again when pyproject.toml changes.
# Usage: ensure_venv [EXTRAS]. KB_VENV names an environment to use instead, as it is.

project=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

ensure_venv() {
  venv=${KB_VENV:-$project/.venv}
  [ -z "${KB_VENV:-}" ] || return 0
  local stamp="$venv/installed-${1:-core}" python
  cmp -s "$project/pyproject.toml" "$stamp" && return 0
  if [ ! -x "$venv/bin/pip" ]; then
    for python in "${PYTHON:-python3}" python3.14 python3.13 python3.12 python3.11 python ""; do
      [ -n "$python" ] || { echo "kb needs Python 3.11 or later. Install it, or name it in PYTHON." >&2; exit 2; }
      "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && break
    done
    "$python" -m venv --clear "$venv"
  fi
  echo "Installing kb and its dependencies in $venv ..." >&2
  "$venv/bin/pip" install --quiet --disable-pip-version-check --editable "$project${1:+[$1]}"
  cp "$project/pyproject.toml" "$stamp"
}
