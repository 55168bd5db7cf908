#!/usr/bin/env bash
# Runs the tests. Arguments go to pytest.
set -euo pipefail
source "$(dirname "$0")/../tools/venv.sh"
ensure_venv test
cd "$project"
exec "$venv/bin/python" -m pytest --numprocesses auto --dist worksteal "$@"
