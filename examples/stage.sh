# Sourced by each example: installs kb if need be, then moves to a scratch repository with a home of its own.
set -euo pipefail
examples=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
source "$examples/../tools/venv.sh"
ensure_venv

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
unset ANTHROPIC_API_KEY CLAUDE_CONFIG_DIR CODEX_HOME XDG_CONFIG_HOME $(git rev-parse --local-env-vars)
export HOME=$scratch/home PATH=$venv/bin:$PATH GIT_CONFIG_NOSYSTEM=1 GIT_PAGER=cat
mkdir "$HOME" "$scratch/shop"
git config --global user.name "kb example"
git config --global user.email "example@example.com"
git config --global init.defaultBranch main
cd "$scratch/shop"
git init --quiet

step() { printf '\n== %s\n' "$*"; }

# Shows a command as it would be typed, then runs it.
run() {
  local shown="" word
  for word in "$@"; do
    word=${word/#$examples/examples}
    [[ $word =~ ^[[:alnum:]_./:=@#-]+$ ]] && shown+=" $word" || shown+=" '$word'"
  done
  printf '\n$%s\n' "$shown"
  "$@" 2>&1 </dev/null
}

refused() {
  if run "$@"; then echo "That should have been refused." >&2; exit 1; fi
}
